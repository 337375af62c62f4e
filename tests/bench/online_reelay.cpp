// Reelay's robustness monitor in discrete time, on a file of rows. `online.py` builds and runs it.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <numeric>
#include <vector>

#include "reelay/networks/discrete_timed_robustness_network.hpp"

struct Row {
    double t, x, y;
};

// Reelay reads a field by its name. This spares it the lookup in a map that its own inputs need.
template <> struct reelay::datafield<Row> {
    static double as_floating(const Row &row, const std::string &key) { return key[0] == 'x' ? row.x : row.y; }
    static double as_floating(const Row &, std::size_t) { return 0; }
    template <class Key> static bool contains(const Row &, const Key &) { return true; }
    template <class Key> static bool as_bool(const Row &, const Key &) { return false; }
    template <class Key> static int as_integer(const Row &, const Key &) { return 0; }
    template <class Key> static std::string as_string(const Row &, const Key &) { return ""; }
    static const Row &at(const Row &row, const std::string &) { return row; }
};

int main(int, char **arguments) {
    std::ifstream file(arguments[1], std::ios::binary);
    std::vector<Row> rows;
    for (Row row; file.read(reinterpret_cast<char *>(&row), sizeof row);) rows.push_back(row);

    const size_t BLOCK = 1000;
    std::vector<double> best(rows.size() / BLOCK, INFINITY);
    double least = INFINITY;
    for (int repeat = std::stoi(arguments[3]); repeat > 0; repeat--) {
        auto monitor = reelay::discrete_timed_robustness_network<int64_t, double, Row>::make(arguments[2]);
        for (size_t block = 0; block < best.size(); block++) {
            auto start = std::chrono::steady_clock::now();
            for (size_t row = block * BLOCK; row < (block + 1) * BLOCK; row++) least = std::min(least, monitor.update(rows[row]));
            std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
            best[block] = std::min(best[block], elapsed.count());
        }
    }
    std::printf("%.17g %.17g\n", std::accumulate(best.begin(), best.end(), 0.0) / rows.size(), least);
}
