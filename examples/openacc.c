// Smooths a signal on the card, and prints a few of its values.
#include <stdio.h>

enum { N = 1 << 22 };
static float signal[N], smooth[N];

static void smoothen(float* restrict out, const float* restrict in) {
#pragma acc parallel loop gang vector vector_length(VECTOR_LENGTH) copyin(in[0 : N]) copy(out[0 : N])
  for (int i = 1; i < N - 1; ++i) out[i] = 0.25f * in[i - 1] + 0.5f * in[i] + 0.25f * in[i + 1];
}

int main(void) {
  for (int i = 0; i < N; ++i) signal[i] = (float)(i % 97 * (i % 89));
  smoothen(smooth, signal);
  double sum = 0;
  for (int i = 0; i < N; ++i) sum += smooth[i];
  printf("sum %.2f, middle %.2f\n", sum, smooth[N / 2]);
  return 0;
}
