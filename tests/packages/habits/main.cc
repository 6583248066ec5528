#include <doubler.h>

int main() { return Doubled(21) == 42 ? 0 : 1; }
