// Processes take turns on a card, so another's work shows as a jump in the time. The cycles between give the clock.
// It adds to the findings, and leaves its last time there, so that a jump between two launches shows too.
WATCH_KERNEL {
  const uint least_jump_ns = 100000, longest_jump_ns = 5000000;
  uint cycles = 0, own_ns = 0, lost_ns = 0;
  ulong before_ns = now_ns(), before_cycles = ws_clock();
  const uint pause_ns = findings[3] == 0 ? 0 : uint(before_ns) - findings[3];
  while (own_ns + lost_ns < duration_ns) {
    const ulong time_ns = now_ns(), time_cycles = ws_clock();
    if (time_ns - before_ns > least_jump_ns) {
      lost_ns += uint(min(time_ns - before_ns, ulong(longest_jump_ns)));
    } else {
      own_ns += uint(time_ns - before_ns);
      cycles += uint(time_cycles - before_cycles);
    }
    before_ns = time_ns, before_cycles = time_cycles;
  }
  if (pause_ns > least_jump_ns) lost_ns += min(pause_ns, longest_jump_ns);
  findings[0] += cycles, findings[1] += own_ns, findings[2] += lost_ns, findings[3] = uint(before_ns);
}
