
kernel void gather(global float* out, global const float* in, global const int* at, float scale) {
  const size_t i = get_global_id(0);
  out[i] = scale * in[at[i]];
}
kernel void sums(global int* out, global const int* in, local int* part) {
  part[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = 0;
  for (int i = 0; i < get_local_size(0); ++i) sum += part[i];
  if (get_local_id(0) == 0) out[get_group_id(0)] = sum;
}
kernel void count_up(global int* out) { out[get_global_id(0)] += 1; }
