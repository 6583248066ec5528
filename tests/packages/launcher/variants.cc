// Scenarios that show which variant runs, and where the variant comes from.
#include <frozen/add.h>
#include <kernels/add.h>
#include <kernels/choose.h>
#include <kernels/fragile.h>
#include <kernels/put.h>
#include <signal.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "../support.h"

// main.cc updates these counters.
extern std::atomic<int> allocations;
extern std::atomic<int> locks;

// The first argument is "kernels" or "frozen". Each call then has four
// arguments: n and the offsets of the three buffers. Prints out[0], out[n - 1]
// and out[n].
SCENARIO(add) {
  const Buffer<float> x(Counting(2048));
  const Buffer<float> y(2048, 100);
  for (size_t i = 1; i < arguments.size(); i += 4) {
    const Buffer<float> out(2048, -1);
    const int n = std::stoi(arguments[i]);
    const int skip = std::stoi(arguments[i + 3]);
    const float* left = x.get() + std::stoi(arguments[i + 1]);
    const float* right = y.get() + std::stoi(arguments[i + 2]);
    Show(arguments[0] == "frozen"
             ? frozen::add({1}, nullptr, left, right, out.get() + skip, n)
             : kernels::add({1}, nullptr, left, right, out.get() + skip, n));
    const auto got = out.Read();
    Print(got[skip], got[skip + n - 1], got[skip + n]);
  }
}

SCENARIO(frozen_types) {
  const Buffer<double> doubles(32, -1);
  Show(frozen::add({1}, nullptr, doubles.get(), doubles.get(), doubles.get(),
                   19));
  Print(doubles.Read()[0]);
  const Buffer<int> integers(32, 4);
  Show(frozen::add({1}, nullptr, integers.get(), integers.get(), integers.get(),
                   19));
  Print(integers.Read()[18], integers.Read()[19]);
  const Buffer<float> floats(1024, 4);
  Show(frozen::add({1}, nullptr, floats.get(), floats.get(), floats.get(),
                   1LL << 32));
  Print(floats.Read()[0]);
}

// Requests a variant for each constant, to see how a signature writes the
// constant. A float is given by its bits.
SCENARIO(spell) {
  const Buffer<float> out(1, 0);
  for (const std::string& word : arguments) {
    kernels::choose_args args;
    args.out = out.get();
    if (word[0] == 'f') {
      args.MODE =
          infini::rt::support::BitCast<double>(std::stoull(word.substr(1)));
    } else if (word[0] == 't') {
      args.MODE = static_cast<infini::jit::DType>(std::stoi(word.substr(1)));
    } else {
      args.MODE = word.substr(1);
    }
    Show(kernels::choose_prepare(args));
  }
}

SCENARIO(fail_twice) {
  const Buffer<float> out(1, 0);
  Show(kernels::fragile({1}, nullptr, out.get(), true));
  Show(kernels::fragile({1}, nullptr, out.get(), true));
  Show(kernels::fragile({1}, nullptr, out.get(), false));
  Print(out.Read()[0]);
}

SCENARIO(crowd) {
  const Buffer<float> out(16 * 4, 0);
  std::vector<std::thread> threads;
  threads.reserve(16);
  for (int i = 0; i < 16; ++i) {
    threads.emplace_back([&out, i] {
      for (int round = 0; round < 200; ++round) {
        Show(kernels::put({1}, nullptr, out.get() + (i * 4), 0.5F));
      }
    });
  }
  for (auto& thread : threads) thread.join();
  float sum = 0;
  for (const float value : out.Read()) sum += value;
  Print(sum);
}

SCENARIO(unfriendly_host) {
  const Buffer<float> out(1, 0);
  const int saved = dup(STDOUT_FILENO);
  signal(SIGCHLD, SIG_IGN);
  setenv("PYTHONHOME", "/nowhere", 1);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    close(stream);
  const auto status = kernels::put({1}, nullptr, out.get(), 0.5F);
  dup2(saved, STDOUT_FILENO);
  Show(status);
  Print(out.Read()[0]);
}

// Prints the numbers of allocations and locks in the first round, and in the
// next 1,000 rounds. Uses enough variants to make the table of variants grow.
SCENARIO(warm) {
  const Buffer<float> x(4096, 1);
  const Buffer<float> out(4096, 0);
  const std::string mode = "a, 'b'; \"$c\" \\ [中\n";
  for (const int rounds : {1, 1000}) {
    allocations = 0;
    locks = 0;
    for (int round = 0; round < rounds; ++round) {
      for (int i = 0; i < 16; ++i) {
        Show(frozen::add({2}, nullptr, x.get() + (i & 1), x.get() + (i & 2),
                         out.get() + (i >> 2 & 1), 2048 - (i >> 3)));
      }
      Show(kernels::choose({1}, nullptr, out.get(), mode));
    }
    Print(allocations.load(), locks.load());
  }
}
