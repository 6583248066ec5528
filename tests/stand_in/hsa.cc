// The stand-in's driver library. Programs need it only indirectly, through the
// stand-in's HIP library.
#include <fstream>
#include <string>
#include <vector>

#include "device.h"

std::vector<std::string> stand_in::ReadCards() {
  std::ifstream file("stand-in.cards");
  if (!file) return {"gfx906"};
  std::vector<std::string> cards;
  for (std::string card; file >> card;) cards.push_back(card);
  return cards;
}
