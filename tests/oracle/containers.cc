// A C++ program whose time is in templates, the C++ library and malloc.
#include <algorithm>
#include <map>
#include <random>
#include <regex>
#include <string>
#include <vector>

int main()
{
    std::mt19937 random;
    std::map<std::string, int> seen;
    std::vector<std::string> words;
    const std::regex repeats("([0-4]+)[5-9]\\1");
    for (int i = 0; i < 600000; i++) {
        words.push_back(std::to_string(random()));
        seen[words.back().substr(0, 5)] += std::regex_search(words.back(), repeats);
    }
    std::sort(words.begin(), words.end());
    return seen.empty();
}
