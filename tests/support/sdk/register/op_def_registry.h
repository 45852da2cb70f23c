// A recording stand-in for the CANN SDK, written for opscan's tests.
// Each definition is constructed by recorder_main.cpp, which prints the config that each SoC ends up with.
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ge {
enum DataType { DT_FLOAT, DT_FLOAT16, DT_BF16 };
enum Format { FORMAT_ND };
} // namespace ge

namespace ops {
enum Option { REQUIRED, OPTIONAL };

struct OpParamDef {
    OpParamDef& ParamType(Option) { return *this; }
    OpParamDef& DataType(std::vector<ge::DataType>) { return *this; }
    OpParamDef& Format(std::vector<ge::Format>) { return *this; }
};

struct OpAICoreConfig {
    OpAICoreConfig() = default;
    explicit OpAICoreConfig(const char*) {}
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) { return Note(std::string(key) + "=" + value); }
    OpAICoreConfig& DynamicShapeSupportFlag(bool on) { return Note(on ? "shape" : "no-shape"); }
    OpAICoreConfig& DynamicRankSupportFlag(bool on) { return Note(on ? "rank" : "no-rank"); }
    OpAICoreConfig& Note(const std::string& setting) { settings += "+" + setting; return *this; }
    std::string settings = "config";
};

struct OpAICoreDef {
    OpAICoreDef& AddConfig(const char* soc) { configs[soc] = "default"; return *this; }
    OpAICoreDef& AddConfig(const char* soc, OpAICoreConfig& config) { configs[soc] = config.settings; return *this; }
    template <typename Function> OpAICoreDef& SetTiling(Function) { return *this; }
    std::map<std::string, std::string> configs;
};

class OpDef {
public:
    explicit OpDef(const char*) {}
    virtual ~OpDef() = default;
    OpParamDef& Input(const char*) { return parameter_; }
    OpParamDef& Output(const char*) { return parameter_; }
    OpAICoreDef& AICore() { return core_; }

private:
    OpParamDef parameter_;
    OpAICoreDef core_;
};

struct Recorded {
    std::function<OpAICoreDef()> construct;
    std::map<std::string, OpAICoreConfig (*)()> extra;
};

inline std::map<std::string, Recorded>& Registry()
{
    static std::map<std::string, Recorded> registry;
    return registry;
}
} // namespace ops

#define RECORDER_JOIN_(a, b) a##b
#define RECORDER_JOIN(a, b) RECORDER_JOIN_(a, b)
#define RECORDER_RUN(statement) static int RECORDER_JOIN(recorded, __COUNTER__) = ((statement), 0)
#define RECORDER_NAME(token) #token
#define OP_ADD(Type, ...) \
    RECORDER_RUN(::ops::Registry()[RECORDER_NAME(Type)].construct = [] { return Type(#Type).AICore(); })
#define REGISTER_OP_AICORE_CONFIG(Type, soc, make) \
    RECORDER_RUN(::ops::Registry()[RECORDER_NAME(Type)].extra[RECORDER_NAME(soc)] = make)
