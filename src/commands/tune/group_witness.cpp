#include "commands/tune/group_witness.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace warpsweep {

void GroupWitness::start() {
  // A signal must not come before the child has dropped this process's handlers.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t forked = fork();
  if (forked == 0) {
    prctl(PR_SET_NAME, "witness");  // Or `pkill warpsweep` would pass for a signal to the group.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
      if (std::signal(number, SIG_DFL) == SIG_IGN) std::signal(number, SIG_IGN);
    }
    closefrom(0);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    while (true) pause();
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  child_ = Child(forked);
}

GroupWitness::~GroupWitness() {
  child_.signal(SIGKILL);
  child_.reap();
}

bool GroupWitness::saw_a_signal() {
  for (int turn = 0; turn < 50 && child_.id() > 0; ++turn) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (!child_.reap_if_ended()) continue;
    start();
    return true;
  }
  return false;
}

}  // namespace warpsweep
