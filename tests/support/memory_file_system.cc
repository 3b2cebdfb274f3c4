#include "tests/support/memory_file_system.h"

#include "base/errors.h"
#include "io/read_ahead_file.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

constexpr std::string_view kMemoryRoot = "hdfs://memory";

}  // namespace

MemoryFileSystem MemoryFileSystem::Through(Gate gate) const {
  MemoryFileSystem client = *this;
  client.gate_ = std::move(gate);
  return client;
}

Result<MemoryFileSystem::Lock> MemoryFileSystem::Enter() const {
  if (gate_) HB_TRY(gate_());
  return Lock(tree_->mutex);
}

Result<MemoryFileSystem::Node*> MemoryFileSystem::Find(const Path& path) const {
  const auto entry = tree_->nodes.find(UriOf(path));
  if (entry == tree_->nodes.end())
    return Status(Status::Code::kNotFound, "there is no " + path.text());
  return &entry->second;
}

void MemoryFileSystem::AddDirectories(Path uri) const {
  for (; uri != uri.Parent(); uri = uri.Parent())
    tree_->nodes.try_emplace(uri, Node{.is_directory = true, .mode = 0700});
}

FileStatus MemoryFileSystem::StatusOf(const Path& uri) const {
  const Node& node = tree_->nodes.at(uri);
  return {
      .path = uri, .is_directory = node.is_directory, .size = node.bytes.size(), .mode = node.mode};
}

void MemoryFileSystem::Write(const Path& path, std::string bytes, uint32_t mode) const {
  const Lock lock(tree_->mutex);
  AddDirectories(UriOf(path).Parent());
  tree_->nodes[UriOf(path)] = {.bytes = std::move(bytes), .mode = mode};
}

std::string MemoryFileSystem::Read(const Path& path) const {
  const Lock lock(tree_->mutex);
  return Ok(Find(path))->bytes;
}

std::vector<std::string> MemoryFileSystem::Below(const Path& directory) const {
  const Lock lock(tree_->mutex);
  const std::string prefix = UriOf(directory).text() + "/";
  std::vector<std::string> uris;
  for (const auto& [uri, node] : tree_->nodes) {
    if (uri.starts_with(prefix)) uris.push_back(uri);
  }
  return uris;
}

Result<FileStatus> MemoryFileSystem::Stat(const Path& path) const {
  HB_ASSIGN(const Lock lock, Enter());
  HB_TRY(Find(path).status());
  return StatusOf(UriOf(path));
}

Result<std::vector<FileStatus>> MemoryFileSystem::List(const Path& directory) const {
  HB_ASSIGN(const Lock lock, Enter());
  HB_TRY(Find(directory).status());
  std::vector<FileStatus> entries;
  for (const std::string& uri : Below(directory)) {
    if (Path(uri).Parent() == UriOf(directory)) entries.push_back(StatusOf(uri));
  }
  return entries;
}

Result<std::unique_ptr<InputStream>> MemoryFileSystem::OpenStream(const Path& path) const {
  HB_ASSIGN(std::unique_ptr<RandomAccessFile> file, Open(path));
  return StreamOf(std::move(file));
}

Result<std::unique_ptr<RandomAccessFile>> MemoryFileSystem::Open(const Path& path) const {
  HB_ASSIGN(const Lock lock, Enter());
  HB_ASSIGN(const Node* node, Find(path));
  return MemoryFile(node->bytes);
}

Path MemoryFileSystem::UriOf(const Path& path) const {
  return std::string(kMemoryRoot) + path.without_root();
}

Status MemoryFileSystem::MakeDirectory(const Path& path) const {
  HB_ASSIGN(const Lock lock, Enter());
  AddDirectories(UriOf(path));
  return {};
}

Status MemoryFileSystem::Upload(const RandomAccessFile& from, const Path& to,
                                const UploadOptions& /*options*/) const {
  std::string bytes(from.size(), '\0');
  HB_TRY(from.ReadAt(0, bytes));
  HB_ASSIGN(const Lock lock, Enter());
  if (Find(to).ok()) return IoError("{} exists", to);
  Write(to, std::move(bytes));
  return {};
}

Result<bool> MemoryFileSystem::Move(const Path& from, const Path& to) const {
  HB_ASSIGN(const Lock lock, Enter());
  if (!Find(from).ok()) return Find(to).ok();
  if (Find(to).ok() || !Find(UriOf(to).Parent()).ok())
    return IoError("cannot rename {} to {}", from, to);
  tree_->nodes[UriOf(to)] = std::move(tree_->nodes.extract(UriOf(from)).mapped());
  return true;
}

Status MemoryFileSystem::SetMode(const Path& path, uint32_t mode) const {
  HB_ASSIGN(const Lock lock, Enter());
  HB_ASSIGN(Node* const node, Find(path));
  node->mode = mode;
  return {};
}

Status MemoryFileSystem::Remove(const Path& path) const {
  HB_ASSIGN(const Lock lock, Enter());
  for (const std::string& uri : Below(path)) tree_->nodes.erase(uri);
  tree_->nodes.erase(UriOf(path));
  return {};
}

}  // namespace hbulk
