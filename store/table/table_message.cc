#include "store/table/table_message.h"

namespace hbulk {
namespace {

using Pairs = google::protobuf::RepeatedPtrField<rpc::Pair>;

void FillPairs(const Attributes& attributes, auto& message) {
  for (const auto& [name, value] : attributes.values) {
    rpc::Pair& pair = Attributes::IsConfiguration(name) != attributes.misfiled.contains(name)
                          ? *message.add_configuration()
                          : *message.add_attributes();
    pair.set_name(name);
    pair.set_value(value);
  }
}

Attributes AttributesOf(const Pairs& attributes, const Pairs& configuration) {
  Attributes all;
  for (const Pairs* pairs : {&configuration, &attributes}) {
    for (const rpc::Pair& pair : *pairs) {
      all.values[pair.name()] = pair.value();
      if (Attributes::IsConfiguration(pair.name()) != (pairs == &configuration))
        all.misfiled.insert(pair.name());
    }
  }
  return all;
}

}  // namespace

void Fill(const TableName& name, rpc::TableName& message) {
  message.set_name_space(name.name_space);
  message.set_qualifier(name.qualifier);
}

void Fill(const TableDescriptor& table, rpc::TableSchema& message) {
  Fill(table.name, *message.mutable_table());
  FillPairs(table.attributes, message);
  for (const auto& [name, attributes] : table.families) {
    rpc::TableSchema::Family& family = *message.add_families();
    family.set_name(name);
    FillPairs(attributes, family);
  }
}

TableDescriptor DescriptorOf(const rpc::TableSchema& schema) {
  TableDescriptor table{.name = {schema.table().name_space(), schema.table().qualifier()},
                        .attributes = AttributesOf(schema.attributes(), schema.configuration())};
  for (const rpc::TableSchema::Family& family : schema.families()) {
    table.families[family.name()] = AttributesOf(family.attributes(), family.configuration());
  }
  return table;
}

bool ParseStored(std::string_view bytes, google::protobuf::MessageLite& message) {
  return bytes.starts_with("PBUF") &&
         message.ParseFromArray(bytes.data() + 4, static_cast<int>(bytes.size() - 4));
}

}  // namespace hbulk
