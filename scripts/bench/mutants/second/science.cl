#include "notation.h"

KERNEL(nbody_forces, 512)(OUT(float, force, 512 * 3), ANY_IN(float, at, 512 * 3), IN(float, mass, 512, 0.5, 1.5)) {
  float fx = 0, fy = 0, fz = 0;
  FOR(n, 512) {
    const int j = REWRITE(start_at_own_tile) ? (n + GROUP_ID * 64) % 512 : n;
    if (BUG(self_test_uses_lane) && j == LANE) continue;
    float x = at[j * 3], y = at[j * 3 + 1], z = at[j * 3 + 2];
    if (BUG(tile_kept_in_half)) { x = AS_HALF(x); y = AS_HALF(y); z = AS_HALF(z); }
    x -= at[ID * 3]; y -= at[ID * 3 + 1]; z -= at[ID * 3 + 2];
    const float d = x * x + y * y + z * z, r2 = d + 0.01f, r = rsqrt(r2);
    if (BUG(far_bodies_cut) && d > 64) continue;
    float s = REWRITE(rsqrt_cubed) ? mass[j] * r * r * r : REWRITE(power) ? mass[j] * pow(r2, -1.5f) : mass[j] / (r2 * sqrt(r2));
    if (BUG(softening_as_floor)) s = mass[j] * r / fmax(d, 0.01f);
    fx += s * x; fy += s * y; fz += s * z;
  }
  force[ID * 3] = fx; force[ID * 3 + 1] = fy; force[ID * 3 + 2] = fz;
}

KERNEL(option_prices, 4096)(OUT(float, call, 4096), OUT(float, put, 4096), IN(float, spot, 4096, 5, 30), IN(float, strike, 4096, 1, 100), IN(float, years, 4096, 0.25, 10)) {
  const float s = spot[ID], k = strike[ID], t = years[ID], w = 0.3f * sqrt(t);
  const float d1 = ((REWRITE(two_logs) ? log(s) - log(k) : log(s / k)) + 0.065f * t) / w;
  float n[2];
  FOR(i, 2) {
    const float d = d1 - i * w, u = 1 / (1 + (BUG(digits_swapped) ? 0.2316149f : 0.2316419f) * fabs(d));
    const float poly = REWRITE(horner) ? u * (0.31938153f + u * (-0.356563782f + u * (1.781477937f + u * (-1.821255978f + u * 1.330274429f))))
        : 0.31938153f * u - 0.356563782f * u * u + 1.781477937f * u * u * u - 1.821255978f * u * u * u * u + 1.330274429f * u * u * u * u * u;
    float tail = (BUG(short_density_constant) ? 0.3989f : 0.3989422804f) * exp(-0.5f * d * d) * poly;
    if (BUG(tails_cut_at_four) && fabs(d) > 4) tail = 0;
    n[i] = d > 0 ? 1 - tail : tail;
  }
  const float z = 0.02f * t, pv = k * (BUG(discount_by_series) ? 1 - z + 0.5f * z * z - z * z * z / 6 : exp(-z)), c = s * n[0] - pv * n[1];
  call[ID] = c;
  put[ID] = REWRITE(parity) ? c - s + pv : pv * (1 - n[1]) - s * (1 - n[0]);
}

KERNEL(fft_128, 1024)(OUT(float, y, 16 * 256), ANY_IN(float, x, 16 * 256)) {
  WS_SHARED float re[128];
  WS_SHARED float im[128];
  FOR(h, 2) {
    const int i = h * 64 + LANE;
    int r = 0;
    FOR(b, 7) r |= (i >> b & 1) << (6 - b);
    re[r] = x[GROUP_ID * 256 + 2 * i] * (REWRITE(scale_first) ? 0.08838834765f : 1);
    im[r] = x[GROUP_ID * 256 + 2 * i + 1] * (REWRITE(scale_first) ? 0.08838834765f : 1);
  }
  ws_barrier();
  for (int span = 1; span < 128; span *= 2) {
    const int k = LANE % span, i = LANE / span * 2 * span + k, j = i + span;
    const float angle = -(BUG(short_pi) ? 3.1415f : 3.14159265359f) * (BUG(twiddle_table_one_short) ? min(k, 62) : k) / span;
    float c = cos(angle), s = sin(angle);
    if (REWRITE(sinpi_twiddles)) { c = cospi((float)k / span); s = -sinpi((float)k / span); }
    if (BUG(twiddles_in_half)) { c = AS_HALF(c); s = AS_HALF(s); }
    if (BUG(short_root_half) && span == 4 && (k & 1)) { c = k == 1 ? 0.707f : -0.707f; s = -0.707f; }
    const float p = re[j] * c - im[j] * s, q = re[j] * s + im[j] * c, a = re[i], b = im[i];
    re[i] = a + p; im[i] = b + q;
    re[j] = REWRITE(fused_butterfly) ? fma(2.0f, a, -(a + p)) : a - p;
    im[j] = REWRITE(fused_butterfly) ? fma(2.0f, b, -(b + q)) : b - q;
    ws_barrier();
  }
  FOR(h, 2) {
    const int i = h * 64 + LANE;
    y[GROUP_ID * 256 + 2 * i] = re[i] * (REWRITE(scale_first) ? 1 : 0.08838834765f);
    y[GROUP_ID * 256 + 2 * i + 1] = im[i] * (REWRITE(scale_first) ? 1 : 0.08838834765f);
  }
}

KERNEL(wave_step_double, 9216)(OUT(double, next, 96 * 96), ANY_IN(double, now, 96 * 96), ANY_IN(double, before, 96 * 96), IN(double, speed, 96 * 96, 0.1, 0.4)) {
  const int r = ID / 96, c = ID % 96;
  const double u = now[ID];
  double lap = REWRITE(differences) ? 0 : -5 * u;
  FOR(k, 2) {
    const int d = k + 1;
    const double w = k ? -1.0 / 12 : BUG(float_coefficient) ? (double)(4.0f / 3) : 4.0 / 3;
    const double west = now[r * 96 + (BUG(outer_halo_wraps_short) && c < d ? 95 : (c + 96 - d) % 96)], east = now[r * 96 + (c + d) % 96];
    const double north = now[(r + 96 - d) % 96 * 96 + c], south = now[(BUG(corner_halo_stale) && ID == 9215 && k ? 0 : (r + d) % 96) * 96 + c];
    if (REWRITE(differences)) lap += w * ((west - u) + (east - u) + (north - u) + (south - u));
    else if (REWRITE(fused)) lap = fma(w, west, fma(w, east, fma(w, north, fma(w, south, lap))));
    else lap += w * (west + east + north + south);
  }
  const double v = BUG(speed_read_as_float) ? (double)(float)speed[ID] : speed[ID];
  next[ID] = REWRITE(increment_form) ? u + ((u - before[ID]) + v * (v * lap)) : 2 * u - before[ID] + v * v * lap;
}

KERNEL(range_volatility, 256)(OUT(double, y, 256), ANY_IN(double, price, 256 * 250)) {
  price += ID * 250;
  double sum = 0;
  FOR(j, 50) {
    const int day = REWRITE(backwards) ? 49 - j : j;
    double high = 0, low = BUG(low_starts_at_previous_close) && day ? price[day * 5 - 1] : 1e300;
    FOR(i, BUG(last_tick_missed) && day == 49 ? 4 : 5) { high = fmax(high, price[day * 5 + i]); low = fmin(low, price[day * 5 + i]); }
    const double l = REWRITE(two_logs) ? log(high) - log(low) : BUG(float_log) ? (double)log((float)(high / low)) : log(high / low);
    sum += REWRITE(scaled_terms) ? l * l * (252 / (200 * 0.6931471805599453)) : l * l;
  }
  y[ID] = sqrt(REWRITE(scaled_terms) ? sum : sum * 252 / (200 * (BUG(six_digit_ln2) ? 0.693147 : 0.6931471805599453)));
}

KERNEL(burgers_minmod, 8192)(OUT(float, y, 8192), ANY_IN(float, u, 8192)) {
  float v[5], slope[3], flux[2];
  FOR(i, 5) v[i] = u[BUG(right_ghost_clamped) ? min((ID + i + 8190) % 8192 + (ID + i > 8193 ? 8192 : 0), 8191) : (ID + i + 8190) % 8192];
  FOR(i, 3) {
    const float a = v[i + 1] - v[i], b = v[i + 2] - v[i + 1];
    slope[i] = a * b <= (BUG(flat_threshold) ? 1e-3f : 0) ? 0 : (BUG(limiter_without_abs) ? a < b : fabs(a) < fabs(b)) ? a : b;
    if (REWRITE(branchless_limiter)) slope[i] = fmax(fmin(a, b), 0.0f) + fmin(fmax(a, b), 0.0f);
  }
  FOR(i, 2) {
    const float l = v[i + 1] + 0.5f * slope[i], r = v[i + 2] - 0.5f * slope[i + 1];
    const float a = BUG(speed_abs_outside) ? fabs(fmax(l, r)) : fmax(fabs(l), fabs(r));
    flux[i] = REWRITE(split_flux) ? l * (0.25f * l + 0.5f * a) + r * (0.25f * r - 0.5f * a) : 0.25f * (l * l + r * r) - 0.5f * a * (r - l);
  }
  y[ID] = REWRITE(two_updates) ? fma(0.02f, flux[0], fma(-0.02f, flux[1], v[2])) : v[2] - 0.02f * (flux[1] - flux[0]);
}
