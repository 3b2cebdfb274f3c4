#include "base/option_set.h"

#include <algorithm>
#include <ranges>

namespace hbulk {
namespace {

OptionSet::Parser Appender(std::vector<std::string>& words) {
  return [&words](const std::string& word) {
    words.push_back(word);
    return Status();
  };
}

template <typename T>
OptionSet::Entry FlagEntry(const std::string& name, T& value, const std::string& help) {
  return {.kind = OptionSet::Entry::Kind::kFlag,
          .name = name,
          .help = help,
          .parse =
              [&value](const std::string& word) {
                value = word == "true";
                return Status();
              },
          .print = [&value]() -> std::vector<std::string> {
            const std::optional<bool> known = value;
            if (!known) return {};
            return {*known ? "true" : "false"};
          }};
}

}  // namespace

void OptionSet::Add(Entry entry) {
  entry.group = group_;
  entries_.push_back(std::move(entry));
}

void OptionSet::Arguments(const std::string& name, std::vector<std::string>& words,
                          const std::string& help) {
  Add({Entry::Kind::kArguments, name, "", help, Appender(words), [&words] { return words; }});
}

void OptionSet::Argument(const std::string& name, std::string& word, const std::string& help) {
  Text(name, "", word, help);
  entries_.back().kind = Entry::Kind::kArgument;
  entries_.back().required = true;
}

void OptionSet::Flag(const std::string& name, bool& value, const std::string& help) {
  Add(FlagEntry(name, value, help));
}

void OptionSet::Flag(const std::string& name, std::optional<bool>& value, const std::string& help) {
  Add(FlagEntry(name, value, help));
}

void OptionSet::Option(const std::string& name, const std::string& placeholder,
                       const std::string& help, Parser parse, Printer print) {
  Add({Entry::Kind::kValue, name, placeholder, help, std::move(parse), std::move(print)});
}

void OptionSet::Repeated(const std::string& name, const std::string& placeholder,
                         const std::string& help, Parser parse, Printer print) {
  Add({Entry::Kind::kRepeated, name, placeholder, help, std::move(parse), std::move(print)});
}

void OptionSet::List(const std::string& name, const std::string& placeholder,
                     std::vector<std::string>& words, const std::string& help) {
  Repeated(name, placeholder, help, Appender(words), [&words] { return words; });
}

void OptionSet::Implicit(const std::string& name, const std::string& word) {
  std::ranges::find(entries_, name, &Entry::name)->implicit = word;
}

void OptionSet::Entry::Spell(std::span<const std::string> values,
                             std::vector<std::string>& words) const {
  for (const std::string& value : values) {
    if (kind == Kind::kFlag) {
      words.push_back(LongName() + (value == "true" ? "" : "=false"));
      continue;
    }
    if (name.starts_with('-')) words.push_back(LongName());
    words.push_back(value);
  }
}

std::vector<std::string> OptionSet::Words(const OptionSet& defaults) const {
  std::vector<std::string> words;
  for (const auto& [entry, twin] : std::views::zip(entries_, defaults.entries_)) {
    if (entry.print && entry.print() != twin.print()) entry.Spell(entry.print(), words);
  }
  return words;
}

Result<uint64_t> ParsePositiveSize(const std::string& word) {
  HB_ASSIGN(const uint64_t size, ParseSize(word));
  if (size == 0) return UsageError("the size cannot be zero");
  return size;
}

Result<double> ParseShare(const std::string& word) {
  double percent = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), percent);
  if (error == std::errc() && std::string_view(end) == "%" && percent >= 0 && percent <= 100)
    return percent / 100;
  return UsageError("{} is not a share from 0% to 100%, such as 0.5%", Quote(word));
}

std::string FormatShare(double share) { return StrFormat("{:.10g}%", share * 100); }

}  // namespace hbulk
