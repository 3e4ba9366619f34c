#pragma once

#include "base/value.h"
#include "study/expression/syntax_tree.h"

namespace warpsweep {

// Python's meanings on checked 64-bit integers. All throw InputError.
Value apply_unary(Operator meaning, const Value& operand);
Value apply_binary(Operator meaning, const Value& left, const Value& right);
bool apply_comparison(Operator meaning, const Value& left, const Value& right);

// An integer, or a real without a fraction.
std::int64_t whole_number(const Value& value);
const Value::List& list_of(const Value& value);
void check_list_size(std::uint64_t items);

// Lists hold no lists, which keeps every value's size bounded.
Value flat_list(Value::List items);

}  // namespace warpsweep
