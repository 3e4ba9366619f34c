#include "plan/element_type.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <map>

#include "base/enum_names.h"

namespace warpsweep {
namespace {

const std::map<std::string, Scalar>& scalar_spellings() {
  static const auto spellings = [] {
    const std::array<std::string_view, 14> c_names{
        "char,signed char,int8_t",
        "uchar,unsigned char,uint8_t,bool,__nv_fp8_storage_t",
        "short,short int,int16_t",
        "ushort,unsigned short,unsigned short int,uint16_t",
        "int,signed,signed int,int32_t,int32",
        "uint,unsigned,unsigned int,uint32_t,uint32",
        "long,long int,long long,long long int,longlong,int64_t,int64,ptrdiff_t",
        "ulong,unsigned long,unsigned long int,unsigned long long,unsigned long long "
        "int,ulonglong,uint64_t,uint64,size_t",
        "__nv_fp8_e5m2,float8_e5m2",
        "__nv_fp8_e4m3,float8_e4m3fn",
        "bfloat16,nv_bfloat16,__nv_bfloat16,c10::bfloat16",
        "half,__half,c10::half",
        "float,float32",
        "double,float64"};
    std::map<std::string, Scalar> all;
    for (std::size_t i = 0; i < c_names.size(); ++i) {
      const auto scalar = static_cast<Scalar>(i);
      all[name_of(scalar)] = scalar;
      for (const std::string& name : split(c_names.at(i), ',')) all[name] = scalar;
    }
    return all;
  }();
  return spellings;
}

int least_exponent(Scalar scalar) { return 2 - static_cast<int>(sign_bit(scalar) >> (fraction_bits(scalar) + 1U)); }

// Of a float of up to 16 bits. What is too large gives bits beyond those of the finite values.
std::uint64_t encode_magnitude(Scalar scalar, double size) {
  const int exponent = std::max(std::ilogb(size), least_exponent(scalar));
  const auto steps = static_cast<std::uint64_t>(std::nearbyint(std::ldexp(size, fraction_bits(scalar) - exponent)));
  return (static_cast<std::uint64_t>(exponent - least_exponent(scalar)) << fraction_bits(scalar)) + steps;
}

double decode_magnitude(Scalar scalar, std::uint64_t bits) {
  if (bits >= infinity_bits(scalar)) return bits == infinity_bits(scalar) && scalar != Scalar::f8e4m3 ? INFINITY : NAN;
  const std::uint64_t doublings = std::max<std::uint64_t>(bits >> fraction_bits(scalar), 1) - 1;
  return std::ldexp(static_cast<double>(bits - (doublings << fraction_bits(scalar))),
                    static_cast<int>(doublings) + least_exponent(scalar) - fraction_bits(scalar));
}

}  // namespace

std::int64_t bytes_of(Scalar scalar) {
  constexpr std::array sizes{1, 1, 2, 2, 4, 4, 8, 8, 1, 1, 2, 2, 4, 8};
  return sizes.at(static_cast<std::size_t>(scalar));
}

int fraction_bits(Scalar scalar) {
  return std::array{2, 3, 7, 10, 23, 52}.at(static_cast<int>(scalar) - static_cast<int>(Scalar::f8e5m2));
}

std::uint64_t sign_bit(Scalar scalar) { return std::uint64_t{1} << static_cast<unsigned>(8 * bytes_of(scalar) - 1); }

std::uint64_t infinity_bits(Scalar scalar) {
  return sign_bit(scalar) - (std::uint64_t{1} << (scalar == Scalar::f8e4m3 ? 0 : fraction_bits(scalar)));
}

std::uint64_t encode(Scalar scalar, const Value& number) {
  const auto misfit = [&] {
    return InputError(fmt::format("{} does not fit in {}", number.display(), name_of(scalar)));
  };
  if (!number.is_number()) throw InputError(fmt::format("'{}' is not a number", number.display()));
  const double real = number.real();
  if (scalar == Scalar::f64) return std::bit_cast<std::uint64_t>(real);
  if (is_float(scalar)) {
    if (!(std::abs(real) < 0x1.ffffffp127)) throw misfit();
    if (scalar == Scalar::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(real));
    const std::uint64_t magnitude = encode_magnitude(scalar, std::abs(real));
    if (magnitude >= infinity_bits(scalar)) throw misfit();
    return magnitude | (std::signbit(real) ? sign_bit(scalar) : 0);
  }
  const long double exact = number.is_integer() ? static_cast<long double>(number.integer()) : real;
  const int width = static_cast<int>(bytes_of(scalar)) * 8;
  const long double end = std::ldexp(1.0L, is_signed(scalar) ? width - 1 : width);
  if (exact != std::floor(exact) || exact >= end || exact < (is_signed(scalar) ? -end : 0)) throw misfit();
  return static_cast<std::uint64_t>(exact < 0 ? exact + 2 * end : exact);
}

long double decode(Scalar scalar, std::uint64_t bits) {
  if (scalar == Scalar::f64) return std::bit_cast<double>(bits);
  if (scalar == Scalar::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (is_float(scalar))
    return ((bits & sign_bit(scalar)) != 0 ? -1 : 1) * decode_magnitude(scalar, bits & (sign_bit(scalar) - 1));
  const auto spare = static_cast<unsigned>(64 - bytes_of(scalar) * 8);
  if (is_signed(scalar)) return static_cast<std::int64_t>(bits << spare) >> spare;
  return bits << spare >> spare;
}

std::string format_number(Scalar scalar, long double number) {
  if (std::isnan(number)) return "NaN";
  if (!is_float(scalar)) return fmt::format("{:.0f}", number);
  return scalar == Scalar::f64 ? fmt::format("{}", static_cast<double>(number))
                               : fmt::format("{}", static_cast<float>(number));
}

std::string ElementType::name() const {
  return lanes == 1 ? name_of(scalar) : fmt::format("{}x{}", name_of(scalar), lanes);
}

std::optional<ElementType> find_element_type(std::string_view name) {
  const std::string wanted = lowercase(trimmed(name));
  for (const std::int64_t lanes : {1, 2, 3, 4, 8, 16}) {
    for (const std::string& suffix : {fmt::format("x{}", lanes), lanes == 1 ? "" : fmt::to_string(lanes)}) {
      if (!wanted.ends_with(suffix)) continue;
      const auto found = scalar_spellings().find(wanted.substr(0, wanted.size() - suffix.size()));
      if (found != scalar_spellings().end()) return ElementType{found->second, lanes};
    }
  }
  return std::nullopt;
}

ElementType parse_element_type(std::string_view name) {
  if (const auto type = find_element_type(name)) return *type;
  const auto scalars = names_of(Scalar{});
  std::vector<std::string> valid(scalars.begin(), scalars.end());
  valid.insert(valid.end(), {"f32x4", "float", "double", "int", "struct", "sampler"});
  throw InputError(unknown_name("type", name, valid));
}

}  // namespace warpsweep
