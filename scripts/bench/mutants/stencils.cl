#include "notation.h"

#define AT(image, x, y) image[CLAMP(y, 0, 127) * 128 + CLAMP(x, 0, 127)]

KERNEL(laplacian, 16384)(OUT(float, out, 16384), IN(float, u, 16384, 100, 101)) {
  const int x = ID % 128, y = ID / 128;
  const float own = u[ID], left = BUG(row_wraps) ? u[max(ID - 1, 0)] : AT(u, x - 1, y), right = AT(u, x + 1, y);
  const float up = AT(u, x, y - 1), down = BUG(edge_unguarded) ? u[ID + 128] : AT(u, BUG(diagonal) ? x + 1 : x, y + 1);
  const float sum = REWRITE(differences) ? (left - own) + (right - own) + (up - own) + (down - own)
                    : REWRITE(by_axis)   ? (left - 2 * own + right) + (up - 2 * own + down)
                                         : left + right + up + down - (BUG(centre_weight) ? 4.0001f : 4) * own;
  out[ID] = BUG(corner_zero) && ID == 0 ? 0 : sum;
}

KERNEL(heat_step, 16384)(OUT(float, next, 16384), IN(float, u, 16384, 300, 340), IN(float, power, 16384, 0, 1)) {
  const int x = ID % 128, y = ID / 128;
  const float rate = BUG(rate_off) ? 0.0101f : 0.01f, source = BUG(no_source) ? 0 : 0.01f * power[BUG(source_transposed) ? x * 128 + y : ID];
  const float around = AT(u, x - 1, y) + AT(u, BUG(halo_missing) && x % 32 == 31 ? x : x + 1, y) + AT(u, x, y - 1) + AT(u, x, y + 1);
  next[ID] = BUG(edge_copied) && y == 0 ? u[ID]
             : REWRITE(weights)         ? (1 - 4 * rate) * u[ID] + rate * around + source
             : REWRITE(update_first)    ? u[ID] + (rate * (around - 4 * u[ID]) + source)
                                        : u[ID] + rate * (around - 4 * u[ID]) + source;
}

KERNEL(gaussian_blur, 16384)(OUT(float, out, 16384), IN(float, image, 16384, 0, 1)) {
  const int x = ID % 128, y = ID / 128, reach = BUG(radius_short) ? 3 : 4;
  float sum = 0, total = 0;
  for (int a = -reach; a <= reach; ++a) {
    for (int b = -reach; b <= reach; ++b) {
      const int dx = REWRITE(by_columns) ? a : b, dy = REWRITE(by_columns) ? b : a;
      const float fall = BUG(short_sigma) ? 0.222f : 1 / 4.5f;
      const float weight = REWRITE(separable) ? exp(-fall * dx * dx) * exp(-fall * dy * dy) : exp(-fall * (dx * dx + dy * dy));
      if (!BUG(corners_dropped) || abs(dx * dy) < 16) sum += weight * AT(image, BUG(mirrored_edge) ? (int)abs(x + dx) : x + dx, y + dy);
      total += weight;
    }
  }
  out[ID] = BUG(eight_bits) ? rint(sum / total * 255) / 255 : sum / total;
}

KERNEL(sobel, 16384)(OUT(float, out, 16384), IN(float, image, 16384, 0, 1)) {
  const int x = ID % 128, y = ID / 128;
  float gx = 0, gy = 0;
  FOR(step, 3) {
    const int d = REWRITE(backwards) ? 1 - step : step - 1;
    const float weight = d == 0 && !BUG(prewitt) ? 2 : 1;
    gx += weight * (AT(image, x + 1, y + d) - AT(image, x - 1, y + d));
    gy += weight * (AT(image, x + d, BUG(last_row_early) ? min(y + 1, 126) : y + 1) - AT(image, x + d, y - 1));
  }
  const float length = REWRITE(hypotenuse) ? hypot(gx, gy) : BUG(manhattan) ? fabs(gx) + fabs(gy) : sqrt(gx * gx + gy * gy + (BUG(epsilon) ? 1e-5f : 0));
  out[ID] = BUG(saturates) ? fmin(length, 3.0f) : length;
}

KERNEL(max_pool, 4096)(OUT(float, out, 4096), IN(float, image, 16384, -1, 1)) {
  float top = BUG(starts_at_zero) ? 0 : -1e30f;
  FOR(step, BUG(drops_corner) ? 8 : 9) {
    const int tap = REWRITE(backwards) ? 8 - step : step, x = ID % 64 * 2 + tap % 3, y = ID / 64 * 2 + tap / 3;
    if ((x > 127 && !BUG(row_wraps)) || (y > 127 && !BUG(reads_below))) continue;
    const float own = BUG(coarse) ? COARSE(image[y * 128 + x]) : image[y * 128 + x];
    top = REWRITE(select) ? (own > top ? own : top) : fmax(top, own);
  }
  out[ID] = top;
}

KERNEL(resize, 6400)(OUT(float, out, 6400), IN(float, image, 16384, 0, 1)) {
  const float centre = BUG(no_half_pixel) ? 0 : 0.5f, ratio = BUG(corners_aligned) ? 127 / 79.0f : 1.5625f;
  const float u = (ID % 80 + centre) * ratio - centre, v = (ID / 80 + centre) * ratio - centre;
  const int x = (int)u, y = (int)v;
  const float s = BUG(four_bit_weights) ? floor((u - x) * 16) / 16 : u - x, t = BUG(weights_swapped) ? s : v - y;
  const float a = AT(image, x, y), b = AT(image, x + 1, y), c = AT(image, x, y + 1), d = AT(image, BUG(corner_repeats) ? x : x + 1, y + 1);
  const float top = a + s * (b - a), bottom = c + s * (d - c), left = a + t * (c - a), right = b + t * (d - b);
  out[ID] = REWRITE(four_weights) ? (1 - s) * (1 - t) * a + s * (1 - t) * b + (1 - s) * t * c + s * t * d
            : REWRITE(columns_first) ? left + s * (right - left) : top + t * (bottom - top);
}

KERNEL(wave_double, 32768)(INOUT(double, before, 32768, -1, 1), IN(double, now, 32768, -1, 1)) {
  double around = 0;
  FOR(step, BUG(one_axis_missing) ? 2 : 3) {
    const int gap = 1 << 5 * (REWRITE(axes_backwards) ? 2 - step : step), place = ID / gap % 32;
    around += (place > 0 ? now[ID - gap] : 0) + (place < (BUG(edge_early) ? 30 : 31) ? now[ID + gap] : 0);
  }
  const double speed = BUG(float_constant) ? (double)0.1f : 0.1, own = now[ID];
  if (BUG(float_sum)) around = (float)around;
  if (BUG(last_plane_skipped) && ID >= 31744) return;
  before[ID] = REWRITE(weights) ? (2 - 6 * speed) * own + speed * around - before[ID] : 2 * own - before[ID] + speed * (around - 6 * own);
}

KERNEL(gravity, 1024)(OUT(float, pull, 1024), IN(float, place, 3 * 1024, -1, 1), IN(float, mass, 1024, 0.5, 1)) {
  float sum = 0;
  FOR(step, BUG(drops_last_body) ? 1023 : 1024) {
    const int j = REWRITE(starts_at_itself) ? (step + ID) % 1024 : step;
    float square = BUG(softening) ? 0.0101f : 0.01f;
    FOR(axis, BUG(flat) ? 2 : 3) square += (place[3 * j + axis] - place[3 * ID + axis]) * (place[3 * j + axis] - place[3 * ID + axis]);
    const float inverse = BUG(rough_root) ? COARSE(rsqrt(square)) : rsqrt(square), weight = mass[BUG(own_mass) ? ID : j] * (place[3 * j] - place[3 * ID]);
    sum += REWRITE(divides) ? weight / (square * sqrt(square)) : weight * inverse * inverse * inverse;
  }
  pull[ID] = sum;
}
