#include "builder/payload/cell_list_payload.h"

#include <algorithm>

#include "base/errors.h"
#include "base/hash.h"
#include "base/hot_loop.h"
#include "records/mapping/mapping.h"

namespace hbulk {
namespace {

// A record grows to this weight at most, unless it is one cell. No cell packs to more than it
// weighs.
constexpr size_t kMaxSharedWeight = 16 * kKiB;

// Reads the cells of a payload, up to each cell's spelling or value.
struct CellHeads {
  explicit CellHeads(Record record) : from(record.payload().data()), end(record.payload().end()) {}

  bool done() const { return from == end; }

  // Returns one more than the next cell's number in the dictionary, or zero.
  size_t Next() {
    const size_t code = TakeVarint(from);
    if ((code & 1) != 0) timestamp = LoadUnaligned<int64_t>(Take(sizeof(int64_t)).data());
    return code >> 1;
  }

  std::string_view Take(size_t size) { return {std::exchange(from, from + size), size}; }
  std::string_view TakeSized() { return Take(TakeVarint(from)); }

  const char* from;
  const char* end;
  int64_t timestamp = 0;
};

// A call of memcmp costs more than comparing a name's few bytes. The caller's bytes are not padded,
// so this compares two words that may overlap.
bool EqualShort(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  const auto ends_equal = [&]<typename Word>(Word) {
    const auto differ = [&](size_t at) {
      return LoadUnaligned<Word>(a.data() + at) ^ LoadUnaligned<Word>(b.data() + at);
    };
    return (differ(0) | differ(size - sizeof(Word))) == 0;
  };
  if (size >= 8) return size <= 16 ? ends_equal(uint64_t{}) : a == b;
  if (size >= 4) return ends_equal(uint32_t{});
  return size >= 2 ? ends_equal(uint16_t{}) : size == 0 || a[0] == b[0];
}

}  // namespace

Result<uint16_t> CellListPayload::Register(std::string_view family, bool has_tags) {
  HB_TRY(CheckFamily(family));
  const std::lock_guard lock(mutex_);
  const size_t number = std::ranges::find(families_, family, &Family::name) - families_.begin();
  if (number == kMaxFamilies) return TooManyFamiliesError();
  if (number == families_.size()) families_.push_back({std::string(family), {}});
  families_[number].layout.tags |= has_tags;
  return static_cast<uint16_t>(number);
}

Result<const CellListPayload::Packer::KnownFamily*> CellListPayload::Packer::FindFamily(
    const Cell& cell) {
  const bool has_tags = !cell.tags.empty();
  for (const KnownFamily& known : known_) {
    if (known.name == cell.family && known.has_tags == has_tags) return &known;
  }
  HB_ASSIGN(const uint16_t number, codec_->Register(cell.family, has_tags));
  known_.push_back(
      {std::string(cell.family), number, has_tags, codec_->timestamps_.EarliestFor(cell.family)});
  return &known_.back();
}

bool CellListPayload::Packer::KnownColumn::Holds(const Cell& cell) const {
  return cell.type == CellType::kPut && cell.tags.empty() && EqualShort(cell.family, family) &&
         EqualShort(cell.qualifier, qualifier);
}

// Returns null if the cell must be spelt out.
CellListPayload::Packer::KnownColumn* CellListPayload::Packer::FindColumn(
    const Cell& cell, const KnownFamily& family) {
  if (cell.type != CellType::kPut || !cell.tags.empty() ||
      cell.qualifier.size() > ColumnDictionary::kMaxQualifier) {
    return nullptr;
  }
  // With all its room from the start, the vector never moves the columns that followers point to.
  columns_.resize(kMaxFamilies);
  auto& columns = columns_[family.number];
  if (const auto found = columns.find(cell.qualifier); found != columns.end())
    return &found->second;
  if (dictionary_is_full_) return nullptr;
  const std::optional<uint16_t> number =
      codec_->dictionary_.Add(family.number, cell.family, cell.qualifier);
  dictionary_is_full_ = !number;
  if (!number) return nullptr;
  const ColumnDictionary::Column& column = codec_->dictionary_[*number];
  const KnownColumn known{*number + 1U, column.family(), column.qualifier(), family.earliest};
  return &columns.emplace(column.qualifier(), known).first->second;
}

// Most programs give the same columns in the same order, row after row. Such a cell needs no
// lookup, and few checks.
[[gnu::flatten]] Status CellListPayload::Packer::Add(const Cell& cell, uint64_t position,
                                                     RecordBuffer& out) {
  KnownColumn* const column = last_column_ == nullptr ? nullptr : last_column_->follower;
  if (column == nullptr || !column->Holds(cell) || cell.row.empty() ||
      cell.row.size() > kMaxRowSize || cell.value.size() > kMaxValueSize ||
      !codec_->timestamps_.Allows(cell.timestamp, column->earliest)) [[unlikely]] {
    return AddUnforeseen(cell, position, out);
  }
  last_column_ = column;
  EndCell(StartCell(cell, column->code, position, out), cell);
  return {};
}

[[gnu::noinline]] Status CellListPayload::Packer::AddUnforeseen(const Cell& cell, uint64_t position,
                                                                RecordBuffer& out) {
  HB_TRY(CheckCell(cell));
  HB_ASSIGN(const KnownFamily* family, FindFamily(cell));
  HB_TRY(codec_->timestamps_.Check(cell.timestamp, family->earliest));
  KnownColumn* const column = FindColumn(cell, *family);
  char* to = StartCell(cell, column == nullptr ? 0 : column->code, position, out);
  if (column == nullptr) {
    to = Put(PutBig<uint8_t>(to, family->number), cell.type);
    to = PutBytes(PutVarint(to, cell.qualifier.size()), cell.qualifier);
    to = PutBytes(PutVarint(to, cell.tags.size()), cell.tags);
  } else {
    if (last_column_ != nullptr) last_column_->follower = column;
    last_column_ = column;
  }
  EndCell(to, cell);
  return {};
}

char* CellListPayload::Packer::StartCell(const Cell& cell, size_t code, uint64_t position,
                                         RecordBuffer& out) {
  const size_t weight = Weight(cell);
  if (weight_ == 0 || weight_ + weight > kMaxSharedWeight || position != next_position_ ||
      !EqualShort(cell.row, {key_, key_end_})) {
    Flush(out);
    key_ = out.Room(cell.row.size() + std::max(weight, kMaxSharedWeight));
    end_ = key_end_ = PutBytes(key_, cell.row);
    first_position_ = position;
  }
  const bool is_new_time = weight_ == 0 || cell.timestamp != timestamp_;
  timestamp_ = cell.timestamp;
  weight_ += weight;
  next_position_ = position + 1;
  char* const to = PutVarint(end_, code << 1 | (is_new_time ? 1 : 0));
  return is_new_time ? Put(to, cell.timestamp) : to;
}

void CellListPayload::Packer::EndCell(char* to, const Cell& cell) {
  end_ = PutBytes(PutVarint(to, cell.value.size()), cell.value);
}

void CellListPayload::Packer::Flush(RecordBuffer& out) {
  if (weight_ > 0) out.Commit(key_end_, end_, first_position_, std::exchange(weight_, 0));
}

void CellListPayload::Unpack(Record record, std::vector<RowCell>& cells) const {
  uint64_t position = record.position();
  for (CellHeads heads(record); !heads.done();) {
    const size_t code = heads.Next();
    RowCell cell{.timestamp = heads.timestamp,
                 .position = position++,
                 .type = CellType::kPut,
                 .counts_as_record = true};
    if (code == 0) {
      const std::string_view fixed = heads.Take(2);
      cell.family = static_cast<uint8_t>(fixed[0]);
      cell.type = static_cast<CellType>(fixed[1]);
      cell.qualifier = heads.TakeSized();
      cell.tags = heads.TakeSized();
    } else {
      cell.family = dictionary_[code - 1].family_number;
      cell.qualifier = dictionary_[code - 1].qualifier();
    }
    cell.value = heads.TakeSized();
    cells.push_back(cell);
  }
}

Array<uint64_t> CellListPayload::Identify(const RecordBuffer& records) const {
  std::vector<RowCell> cells;
  const auto identify = [&](Record record) {
    KeysHash hash;
    for (CellHeads heads(record); !heads.done(); heads.TakeSized()) {
      const size_t code = heads.Next();
      if (code == 0) return HashCellKeys(record, cells);
      hash.Add(dictionary_[code - 1].qualifier_hash, heads.timestamp);
    }
    return hash.Of(record);
  };
  Array<uint64_t> identities;
  for (size_t i = 0; i < records.size(); ++i) identities.Push(identify(records[i]));
  return identities;
}

// Expands records whose cells are all in different columns of the dictionary. It sorts the columns
// again only when a record's columns differ from the previous record's.
class CellListPayload::RowExpander {
 public:
  explicit RowExpander(const CellListPayload& codec) : codec_(codec) {}

  HB_HOT_LOOP size_t Run(std::span<const Record> records, std::span<PlainCells> out) {
    for (size_t i = 0; i < records.size(); ++i) {
      Record::PrefetchAhead(records, i);
      if (!Read(records[i])) return i;
      const std::string_view row = records[i].key();
      for (const Step& step : steps_) {
        const Given& cell = given_[step.place];
        PlainCells& cells = out[step.family];
        char* to = cells.Room(records[i].weight() + kMaxExtrasOverhead);
        to = PutCellHeader(to, 2 + row.size() + step.name.size() + Key::kTailSize,
                           cell.value.size());
        to = PutPadded(PutPadded(PutBig<uint16_t>(to, row.size()), row), step.name);
        to = PutPadded(Put(PutBig<int64_t>(to, cell.timestamp), CellType::kPut), cell.value);
        cells.Commit(step.has_tags ? PutExtras(to, {.tags = true}, {}) : to);
      }
    }
    return records.size();
  }

 private:
  struct Given {
    size_t code = 0;
    int64_t timestamp = 0;
    std::string_view value;
  };

  // Writes the cell at `place` in given_.
  struct Step {
    size_t place;
    std::string_view name;
    uint16_t family;
    bool has_tags;
  };

  bool Read(Record record) {
    size_t count = 0;
    bool is_alike = true;
    for (CellHeads heads(record); !heads.done(); ++count) {
      const size_t code = heads.Next();
      if (code == 0) return false;
      if (count == given_.size()) [[unlikely]]
        given_.emplace_back();
      is_alike &= given_[count].code == code;
      given_[count] = {code, heads.timestamp, heads.TakeSized()};
    }
    return (is_alike && count == steps_.size()) || Plan(count);
  }

  [[gnu::noinline]] bool Plan(size_t count) {
    steps_.clear();
    for (size_t place = 0; place < count; ++place) {
      const ColumnDictionary::Column& column = codec_.dictionary_[given_[place].code - 1];
      steps_.push_back({place, column.name.view(), column.family_number,
                        codec_.families_[column.family_number].layout.tags});
    }
    // Each family has an output of its own, so only the order within a family matters.
    std::ranges::sort(
        steps_, [](const Step& a, const Step& b) { return ComparePadded(a.name, b.name) < 0; });
    const auto code_of = [&](const Step& step) { return given_[step.place].code; };
    return std::ranges::adjacent_find(steps_, {}, code_of) == steps_.end();
  }

  const CellListPayload& codec_;
  std::vector<Given> given_;
  std::vector<Step> steps_;
};

size_t CellListPayload::ExpandWholeRows(std::span<const Record> records,
                                        std::span<PlainCells> out) const {
  return RowExpander(*this).Run(records, out);
}

}  // namespace hbulk
