// Temporary failures, whose cause ends while the host program keeps running.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host.h"

SCENARIO(scale) {
  for (const std::string& note : arguments) Double(note);
}

// Launches, removes the file that causes the failure, and launches again.
SCENARIO(until_removed) {
  Double(arguments[0]);
  MUST(unlink("trouble"));
  Double(arguments[0]);
}

// Launches, unsets the variable that causes the failure, and launches again.
SCENARIO(until_unset) {
  Double(arguments[0]);
  MUST(unsetenv(arguments[1].c_str()));
  Double(arguments[0]);
}

// The second argument is the number of file descriptors that are free for the
// first launch.
SCENARIO(few_files) {
  rlimit usual{};
  MUST(getrlimit(RLIMIT_NOFILE, &usual));
  const rlimit low{64, usual.rlim_max};
  MUST(setrlimit(RLIMIT_NOFILE, &low));
  std::vector<int> files;
  for (int file; (file = open("/", O_RDONLY | O_CLOEXEC)) >= 0;) {
    files.push_back(file);
  }
  for (int free = std::stoi(arguments[1]); free > 0; --free) {
    close(files.back());
    files.pop_back();
  }
  Double(arguments[0]);
  for (const int file : files) close(file);
  MUST(setrlimit(RLIMIT_NOFILE, &usual));
  Double(arguments[0]);
}
