#include "notation.h"

KERNEL(acoustic_wave, 4096)(ANY_INOUT(double, old, 4096), ANY_IN(double, u, 4096), IN(double, speed, 4096, 0.2, 0.4)) {
  const int r = ID / 64, c = ID % 64;
  const double w[3] = {-2.5, 4.0 / 3, BUG(float_weight) ? (double)(-1.f / 12) : -1.0 / 12};
  double lap = REWRITE(differences) ? 0 : 2 * w[0] * u[ID];
  FOR(t, 2) {
    const int k = REWRITE(outer_ring_first) ? 2 - t : t + 1;
    const int left = BUG(left_wrap_is_flat) ? (ID - k) & 4095 : r * 64 + ((c - k) & 63);
    const int down = BUG(far_halo_short) && r == 63 ? 0 : (r + k) & 63;
    lap += w[k] * (u[left] + u[r * 64 + ((c + k) & 63)] + u[((r - k) & 63) * 64 + c] + u[down * 64 + c] - (REWRITE(differences) ? 4 * u[ID] : 0));
  }
  const double s = speed[ID] * speed[ID], damping = (BUG(sponge_one_cell_short) ? max(7 - r, 0) : max(8 - r, 0)) * 0.0005;
  const double next = REWRITE(fused) ? fma(s, lap, fma(2.0, u[ID], -old[ID])) : 2 * u[ID] - old[ID] + s * lap;
  old[ID] = BUG(damping_linearised) ? next * (1 - damping) : next / (1 + damping);
}

KERNEL(channel_d2q9, 2048)(OUT(float, next, 9 * 2048), IN(float, deviation, 9 * 2048, -0.05, 0.05)) {
  const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  const int back[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6}, mirrored[9] = {0, 1, 4, 3, 2, 8, 7, 6, 5};
  const int r = ID / 64, c = ID % 64;
  float f[9], w[9], rho = 0, ux = 0, uy = 0;
  FOR(t, 9) {
    const int k = REWRITE(diagonals_first) ? 8 - t : t, i = r - cy[k];
    w[k] = k == 0 ? 4.f / 9 : k < 5 ? 1.f / 9 : BUG(short_weight) ? 0.0278f : 1.f / 36;
    const int from = i < 0 || i > 31 ? (BUG(top_wall_slips) && i > 31 ? mirrored[k] : back[k]) * 2048 + ID : k * 2048 + i * 64 + ((c - cx[k]) & 63);
    f[k] = w[k] * (1 + deviation[from]);
    rho += f[k];
    ux += cx[k] * f[k];
    uy += cy[k] * f[k];
  }
  if (REWRITE(reciprocal)) { const float inv = 1 / rho; ux *= inv; uy *= inv; }
  else if (!BUG(momentum_for_velocity)) { ux /= rho; uy /= rho; }
  FOR(k, 9) {
    const float e = cx[k] * ux + cy[k] * uy, uu = BUG(rest_lacks_kinetic_term) && k == 0 ? 0 : ux * ux + uy * uy;
    const float eq = w[k] * rho * (REWRITE(horner) ? fma(e, fma(e, 4.5f, 3.f), 1 - 1.5f * uu) : 1 + 3 * e + 4.5f * e * e - 1.5f * uu);
    next[k * 2048 + ID] = REWRITE(blend) ? -0.7f * f[k] + 1.7f * eq : f[k] + 1.7f * (eq - f[k]);
  }
}

KERNEL(screened_forces, 320)(OUT(float, force, 320 * 3), IN(float, pos, 320 * 3, 0, 8), ANY_IN(float, charge, 320)) {
  float f[3] = {0, 0, 0};
  FOR(t, BUG(last_particle_missed) ? 319 : 320) {
    const int j = REWRITE(starts_at_self) ? (t + ID) % 320 : t;
    float d[3], r2 = 0.01f;
    FOR(a, 3) {
      d[a] = pos[ID * 3 + a] - pos[j * 3 + a];
      if (REWRITE(image_by_comparison)) d[a] += d[a] > 4 ? -8.f : d[a] < -4 ? 8.f : 0.f;
      else d[a] -= 8 * (BUG(z_image_by_cast) && a == 2 ? (float)(int)(d[a] / 8 + 0.5f) : rint(d[a] / 8));
      r2 += d[a] * d[a];
    }
    if (r2 >= (BUG(cutoff_too_short) ? 12.f : 15.21f) || (BUG(self_test_by_lane) && j % 64 == LANE)) continue;
    const float r = sqrt(r2), taper = 1 - r2 / 15.21f, inv = rsqrt(r2);
    const float s = charge[ID] * charge[j] * exp(-r) * taper * (REWRITE(inverse_root) ? inv * inv * (inv + 1) : (1 + r) / (r2 * r));
    FOR(a, 3) f[a] += s * d[a];
  }
  FOR(a, 3) force[ID * 3 + a] = f[a];
}

KERNEL(ell_residual, 1024)(OUT(double, y, 1024), ANY_IN(double, value, 1024 * 33), IN(int, column, 1024 * 33, 0, 2000), IN(int, count, 1024, 0, 34), ANY_IN(double, x, 2000), ANY_IN(double, b, 1024)) {
  int n = count[ID];
  if (BUG(one_warp_of_entries)) n = min(n, 32);
  if (BUG(empty_row_runs_once)) n = max(n, 1);
  double s[2] = {REWRITE(starts_from_b) ? -b[ID] : 0, 0};
  FOR(k, n) {
    const int j = column[k * 1024 + ID];
    if (BUG(column_zero_taken_for_padding) && j == 0) continue;
    const double a = value[k * 1024 + ID], p = BUG(vector_cached_as_float) ? (double)(float)x[j] : x[j];
    s[REWRITE(two_sums) ? k & 1 : 0] += a * p;
  }
  y[ID] = REWRITE(starts_from_b) ? -s[0] : b[ID] - (s[0] + s[1]);
}

KERNEL(pendulum_rk4, 512)(INOUT(float, angle, 512, -2, 2), INOUT(float, spin, 512, -1, 1)) {
  float x = angle[ID], v = spin[ID], clock = 0;
  const float h = 0.05f;
  FOR(n, 40) {
    float kx[4], kv[4];
    FOR(s, 4) {
      const float c = s == 0 ? 0 : s == 3 ? h : h / 2;
      const int from = BUG(third_stage_reuses_first) && s == 2 ? 0 : max(s - 1, 0);
      const float xs = s ? x + c * kx[from] : x, vs = s ? v + c * kv[from] : v;
      const float t = (REWRITE(running_clock) ? clock : n * h) + (BUG(last_stage_at_midpoint) && s == 3 ? h / 2 : c);
      kx[s] = vs;
      kv[s] = -sin(xs) - 0.1f * vs * (BUG(drag_without_abs) ? vs : fabs(vs)) + 0.3f * cos(0.7f * t);
    }
    const float sixth = BUG(short_sixth) ? h * 0.1666f : h / 6;
    if (REWRITE(stage_by_stage)) FOR(s, 4) { const float w = s % 3 ? h / 3 : h / 6; x += w * kx[s]; v += w * kv[s]; }
    else if (REWRITE(paired)) { x = fma(sixth, kx[0] + kx[3] + 2 * (kx[1] + kx[2]), x); v = fma(sixth, kv[0] + kv[3] + 2 * (kv[1] + kv[2]), v); }
    else { x += sixth * (kx[0] + 2 * kx[1] + 2 * kx[2] + kx[3]); v += sixth * (kv[0] + 2 * kv[1] + 2 * kv[2] + kv[3]); }
    clock += h;
  }
  angle[ID] = x;
  spin[ID] = v;
}

KERNEL(cubic_table, 4096)(OUT(float, y, 4096), ANY_IN(float, table, 257), IN(float, at, 4096, -0.5, 256)) {
  const int i = BUG(cast_for_floor) ? (int)at[ID] : (int)floor(at[ID]);
  float t = at[ID] - i, p[4];
  if (BUG(eight_bit_fraction)) t = floor(t * 256) / 256;
  FOR(k, 4) p[k] = table[BUG(reads_past_end) ? max(i + k - 1, 0) : CLAMP(i + k - 1, 0, BUG(last_knot_unused) ? 255 : 256)];
  const float a = 0.5f * (p[3] - p[0]) + 1.5f * (p[1] - p[2]), b = p[0] - 2.5f * p[1] + 2 * p[2] - 0.5f * p[3], c = 0.5f * (p[2] - p[0]), u = 1 - t;
  if (REWRITE(horner)) y[ID] = fma(fma(fma(a, t, b), t, c), t, p[1]);
  else if (REWRITE(hermite_basis)) y[ID] = u * u * ((1 + 2 * t) * p[1] + t * c) + t * t * ((3 - 2 * t) * p[2] - u * 0.5f * (p[3] - p[1]));
  else y[ID] = a * t * t * t + b * t * t + c * t + p[1];
}

KERNEL(shallow_water_flux, 2048)(OUT(double, flux, 2 * 2048), ANY_IN(double, depth, 2049), IN(double, velocity, 2049, -1, 1)) {
  const double g = BUG(other_gravity) ? 9.81 : 9.80665, hl = depth[ID], hr = depth[ID + 1], ul = velocity[ID];
  const double ur = velocity[BUG(halo_repeats_last) && ID == 2047 ? ID : ID + 1];
  const double cl = BUG(float_root) ? (double)sqrt((float)(g * hl)) : REWRITE(root_split) ? sqrt(g) * sqrt(hl) : sqrt(g * hl), cr = sqrt(g * hr);
  const double a = fabs(ul) + cl, b = (BUG(right_speed_without_abs) ? ur : fabs(ur)) + cr, s = fmax(a, b);
  flux[ID] = REWRITE(split_by_side) ? 0.5 * (hl * (ul + s) + hr * (ur - s)) : 0.5 * (hl * ul + hr * ur) - 0.5 * s * (hr - hl);
  flux[2048 + ID] = REWRITE(factored) ? 0.5 * (hl * fma(ul, ul + s, 0.5 * g * hl) + hr * fma(ur, ur - s, 0.5 * g * hr))
                                      : 0.5 * (hl * ul * ul + 0.5 * g * hl * hl + hr * ur * ur + 0.5 * g * hr * hr) - 0.5 * s * (hr * ur - hl * ul);
}
