// Pig's statements that make one relation from others, a record at a time.
#pragma once

#include <map>

#include "tools/front_ends/pig/pig_expression.h"

namespace hbulk {

// A relation has a flow for each branch of its unions.
using PigRelation = std::vector<PigFlow>;

// By name. A relation that hbulk cannot make is the error that a STORE of it gives, so a script may
// have such relations as long as it stores none.
using PigRelations = std::map<std::string, Result<PigRelation>>;

// Plans the right side of "name = FILTER ...", or of FOREACH, UNION, LIMIT or ORDER.
Result<PigRelation> PlanPigOperator(TokenReader& tokens, const PigRelations& relations);

// Plans "SPLIT a INTO b IF ..., c OTHERWISE", and returns the relations that it makes.
Result<PigRelations> PlanPigSplit(TokenReader& tokens, const PigRelations& relations);

Result<PigRelation> FindPigRelation(const std::string& name, const PigRelations& relations);

}  // namespace hbulk
