// The support kernels' numbers and fills, in what C and GLSL have in common.
// Each kernel takes the element type at run time, so that one compile serves every study.

#define IN_PART(number) (number % PARTS == PART)

NUMBERS I8 = 0, U8 = 1, I16 = 2, U16 = 3, I32 = 4, U32 = 5, I64 = 6, U64 = 7, F8E5M2 = 8, F8E4M3 = 9, BF16 = 10, F16 = 11, F32 = 12, F64 = 13 END_NUMBERS
#define IS_FLOAT(type) (type >= F8E5M2)
NUMBERS CONSTANT = 0, IOTA = 1, RANDOM = 2, PERMUTATION = 3 END_NUMBERS

// A group covers one stretch of indexes. Under OpenCL a CPU's groups have one thread, which then reads in order.
#define STRETCH 4096
#define FOR_EACH_INDEX(i, count) \
  NOT_UNROLLED for (uint i = ws_group_id(0) * STRETCH + ws_local_id(0), end = min((ws_group_id(0) + 1) * STRETCH, count); i < end; i += ws_local_size(0))

// A CPU spends most of a loop on choices. So it gets a second copy of some loops in which the type is F32, and the
// commonest work on unpadded floats gets loops that take several values at once.
#if defined(WS_OPENCL) && !defined(WS_GPU)
#define WITH_COPY_FOR_F32 \
  _Pragma("unroll") for (uint copy = 0, given = type; copy < 2; ++copy) \
    for (uint type = copy == 0 ? F32 : given, is_due = (copy == 0) == (given == F32); is_due; is_due = 0)
#define FLOAT_BITS(name) ((WS_GLOBAL uint*)(name + name##_offset) + start)
#else
#define WITH_COPY_FOR_F32
#endif

WS_FUNCTION uint size_of(uint type) { return type >= F16 ? 2u << (type - F16) : 1u << (type / 2 % 4); }

// A pitch of 0 means that the rows have no padding.
WS_FUNCTION ulong place(ulong index, ulong row_scalars, ulong pitch, uint size) {
  return pitch == 0 ? index * size : index / row_scalars * pitch + index % row_scalars * size;
}

WS_FUNCTION uint fraction_bits(uint type) { return type == F16 ? 10 : type == F8E4M3 ? 3 : 2; }
WS_FUNCTION uint bias_of(uint type) { return type == F8E4M3 ? 7 : 15; }

// For F8E4M3, which has no infinity, those of NaN.
WS_FUNCTION ulong infinity_bits(uint type) {
  if (type >= F32) return type == F32 ? 0x7f800000UL : 0x7ff0000000000000UL;
  return type == F16 ? 0x7c00UL : type == BF16 ? 0x7f80UL : type == F8E4M3 ? 0x7fUL : 0x7cUL;
}

// Small floats are converted by hand, since not every device has them.
WS_FUNCTION float to_float(ulong bits, uint type) {
  if (type == F32 || type == BF16) return ws_bits_float(uint(bits) << (type == F32 ? 0 : 16));
  const uint sign = type == F16 ? 0x8000 : 0x80, rest = uint(bits) & (sign - 1), fraction = fraction_bits(type);
  const uint widened = (rest << (23 - fraction)) + ((127 - bias_of(type)) << 23);
  float size = ws_bits_float(rest >= infinity_bits(type) ? widened | 0x7f800000 : widened);
  if (rest >> fraction == 0) size = rest * ws_bits_float((128 - bias_of(type) - fraction) << 23);
  return (bits & sign) != 0 ? -size : size;
}

WS_FUNCTION ulong from_float(float number, uint type) {
  if (type == F32 || type == BF16) return ws_float_bits(number) >> (type == F32 ? 0 : 16);
  const float size = fabs(number);
  const uint fraction = fraction_bits(type), offset = (127 - bias_of(type)) << 23;
  const uint rest = ws_float_bits(size) < offset + (1 << 23) ? uint(size * ws_bits_float((126 + bias_of(type) + fraction) << 23))
                                                           : (ws_float_bits(size) - offset) >> (23 - fraction);
  return (number < 0 ? (type == F16 ? 0x8000 : 0x80) : 0) | rest;
}

// The finalizer of SplitMix64.
WS_FUNCTION ulong scramble(ulong bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9UL;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebUL;
  return bits ^ bits >> 31;
}

// A Feistel network shuffles the next power of four; results past the end go through it again.
WS_FUNCTION ulong permuted(ulong index, ulong total, ulong seed) {
  uint half_bits = 1;
  while (total > 1UL << 2 * half_bits) ++half_bits;
  const ulong mask = (1UL << half_bits) - 1;
  do {
    for (uint pass = 0; pass < 4; ++pass) {
      index = (index & mask) << half_bits | ((index >> half_bits ^ scramble(seed + ((index & mask) << 2 | pass))) & mask);
    }
  } while (index >= total);
  return index;
}

WS_FUNCTION ulong random_bits(ulong noise, uint type, ulong low, ulong high, ulong mask) {
#ifdef WS_FP64
  if (type == F64) {
    const double share = double(noise >> 11) / 9007199254740992.0;
    const double number = fma(share, ws_bits_double(high), (1 - share) * ws_bits_double(low));
    return number < ws_bits_double(high) && number > ws_bits_double(low) ? ws_double_bits(number) : low;
  }
#endif
  if (IS_FLOAT(type)) {
    const float share = uint(noise >> 40) / 16777216.0f;
    const ulong bits = from_float(fma(share, to_float(high, type), (1 - share) * to_float(low, type)), type);
    return to_float(bits, type) < to_float(high, type) && to_float(bits, type) > to_float(low, type) ? bits : low;
  }
  const ulong span = ((high - low) & mask) + 1;
  return low + (span == 0 ? noise : ws_mul_hi(noise, span));
}

WS_FUNCTION ulong index_bits(ulong index, uint type) {
#ifdef WS_FP64
  if (type == F64) return ws_double_bits(double(index));
#endif
  return IS_FLOAT(type) ? from_float(float(index), type) : index;
}

// Findings are a count, the first index counted, and further counts that each kernel defines.
#define ADD_FINDINGS(count, first, second, third)                                 \
  if (count != 0) ATOMIC_ADD(findings[0], count), ATOMIC_MIN(findings[1], first); \
  if (second != 0) ATOMIC_ADD(findings[2], second);                               \
  if (third != 0) ATOMIC_ADD(findings[3], third)

#define ROWS_OF(name) VALUE(ulong, name##_offset) VALUE(ulong, name##_pitch) VALUE(ulong, name##_row_scalars)
#define SWEPT_REGION ROWS_OF(data) VALUE(ulong, start) VALUE(uint, count) VALUE(uint, type) ARRAY(1, uint, findings)
#define PLACE_IN(name, index) (name##_offset + place(index, name##_row_scalars, name##_pitch, size_of(type)))
#define SCALAR_AT(name, index) LOAD(name, PLACE_IN(name, index), size_of(type))

#if IN_PART(0)
// Writes a fill, or with `checking` counts where the data differs from it. One kernel does both, so that both
// compute the very same bits.
KERNEL(ws_fill, SWEPT_REGION VALUE(uint, kind) VALUE(ulong, low) VALUE(ulong, high) VALUE(ulong, seed)
       VALUE(ulong, total) VALUE(uint, checking)) {
#define RANDOM_BITS(type) random_bits(scramble(seed + (start + i) * 0x9e3779b97f4a7c15UL), type, low, high, mask)
  const uint size = size_of(type);
  const ulong mask = ~0UL >> (64 - 8 * size);
#ifdef FLOAT_BITS
  if (type == F32 && data_pitch == 0 && (kind == RANDOM || (kind == CONSTANT && checking == 0))) {
    uint changed = 0;
    if (kind == CONSTANT) FOR_EACH_INDEX(i, count) FLOAT_BITS(data)[i] = uint(low);
    else if (checking == 0) FOR_EACH_INDEX(i, count) FLOAT_BITS(data)[i] = uint(RANDOM_BITS(F32));
    else FOR_EACH_INDEX(i, count) changed |= FLOAT_BITS(data)[i] ^ uint(RANDOM_BITS(F32));
    if (changed == 0) return;
  }
#endif
  uint differing = 0, first = ~0u;
  FOR_EACH_INDEX(i, count) {
    const ulong index = start + i, at = PLACE_IN(data, index);
    ulong bits = low;
    if (kind == RANDOM) bits = RANDOM_BITS(type);
    else if (kind != CONSTANT) bits = index_bits(kind == IOTA ? index : permuted(index, total, seed), type);
    if (checking == 0) STORE(data, at, size, bits);
    else if (LOAD(data, at, size) != (bits & mask)) ++differing, first = min(first, i);
  }
  ADD_FINDINGS(differing, first, 0u, 0u);
}
#endif
