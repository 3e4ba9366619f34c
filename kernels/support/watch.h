// Processes take turns on a card, so another's work shows as a jump in the time. The cycles between give the clock.
WATCH_KERNEL {
  uint cycles = 0, own_ns = 0, lost_ns = 0;
  ulong before_ns = now_ns(), before_cycles = ws_clock();
  while (own_ns + lost_ns < duration_ns) {
    const ulong time_ns = now_ns(), time_cycles = ws_clock();
    if (time_ns - before_ns > 100000) {
      lost_ns += uint(min(time_ns - before_ns, ulong(duration_ns)));
    } else {
      own_ns += uint(time_ns - before_ns);
      cycles += uint(time_cycles - before_cycles);
    }
    before_ns = time_ns, before_cycles = time_cycles;
  }
  findings[0] = cycles, findings[1] = own_ns, findings[2] = lost_ns;
}
