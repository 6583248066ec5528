#pragma once

int Doubled(int value);
