// Prints each type, and each of its SoCs with one word that tells its config from others.
#include "register/op_def_registry.h"

int main()
{
    for (auto& [type, construct] : recorder::Constructors()) {
        std::printf("recorded %s\n", type.c_str());
        recorder::Definition definition = construct();
        for (auto& [soc, config] : definition.core.configs) {
            std::string word = "config";
            for (auto& [key, value] : config.flags_) word += "," + key + "=" + value;
            std::replace(word.begin(), word.end(), ' ', '_');
            std::printf("recorded %s %s %s\n", type.c_str(), soc.c_str(), word.c_str());
        }
    }
}
