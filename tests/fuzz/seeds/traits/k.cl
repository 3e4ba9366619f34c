#define AT(x, y) ((y) * n + (x))
typedef struct { float a[4]; } Item;
float twice(float* p) { return *p += *p; }
kernel void k(global Item* out, global const float* in, local int* part, int n) {
  local float tile[8][8];
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    float v = i > 0 ? (float)in[AT(i, 1)] : 0;
    do { barrier(0); } while (--n);
    switch (n) { case 1: out[atomic_inc(part)].a[i] = twice(&v); }
  }
}
