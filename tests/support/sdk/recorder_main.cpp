#include "register/op_def_registry.h"

int main()
{
    for (auto& [type, recorded] : ops::Registry()) {
        auto configs = recorded.construct().configs;
        for (auto& [soc, make] : recorded.extra) {
            configs[soc] = make().settings;
        }
        std::printf("recorded %s\n", type.c_str());
        for (auto& [soc, config] : configs) {
            std::printf("recorded %s %s %s\n", type.c_str(), soc.c_str(), config.c_str());
        }
    }
}
