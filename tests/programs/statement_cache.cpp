/* A cache that is keyed by identity, and so grows by an entry a millisecond. */
#include <chrono>
#include <memory>
#include <string>
#include <thread>
#include <unordered_map>

struct StatementCache {
    std::unordered_map<std::shared_ptr<int>, std::string> plans;

    const std::string &prepare(const std::shared_ptr<int> &query)
    {
        return plans.try_emplace(query, 999, 'x').first->second;
    }
};

int main()
{
    StatementCache cache;
    for (auto due = std::chrono::steady_clock::now();;
         due += std::chrono::milliseconds(1)) {
        cache.prepare(std::make_shared<int>(1));
        std::this_thread::sleep_until(due);
    }
}
