// A recording stand-in for the CANN SDK, written for opscan's tests. Its objects only record calls.
// recorder_main.cpp prints the config that each SoC ends up with, and signature_main.cpp whole signatures.
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <list>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "graph/types.h"

namespace recorder {
enum class Mode { Unset, Column, List };

// The types of a parameter, or its formats. A call that the SDK would log and ignore changes nothing.
struct Values {
    Mode mode = Mode::Unset;
    std::vector<int> column, list;
    size_t queryLength = 0; // of the ForBinQuery list

    bool Fits(size_t length) const { return length > 0 && (queryLength == 0 || queryLength == length); }
    void SetColumn(const std::vector<int>& values)
    {
        if (mode != Mode::List && Fits(values.size())) {
            mode = Mode::Column;
            column = values;
        }
    }
    void SetList(const std::vector<int>& values)
    {
        for (int value : values) {
            if (std::count(values.begin(), values.end(), value) > 1) return;
        }
        if (mode != Mode::Column && Fits(values.size())) {
            mode = Mode::List;
            list = values;
        }
    }
    void SetQuery(size_t length)
    {
        bool agrees = mode == Mode::Unset || length == (mode == Mode::Column ? column : list).size();
        if (length > 0 && agrees) queryLength = length;
    }
};

template <typename Enum> std::vector<int> Numbers(const std::vector<Enum>& values)
{
    return std::vector<int>(values.begin(), values.end());
}

template <typename Item> Item& FindOrAppend(std::list<Item>& items, const char* name)
{
    for (Item& item : items) {
        if (item.name_ == name) return item;
    }
    return items.emplace_back(name);
}

inline std::string Json(bool value) { return value ? "true" : "false"; }
inline std::string Json(int64_t value) { return std::to_string(value); }
inline std::string Json(float value)
{
    char text[32];
    std::snprintf(text, sizeof text, "%.6g", value);
    return text;
}
inline std::string Json(const std::string& value)
{
    std::string text = "\"";
    for (unsigned char character : value) {
        char escaped[8];
        std::snprintf(escaped, sizeof escaped, "\\u%04x", character);
        bool isPlain = character >= ' ' && character != '"' && character != '\\';
        text += isPlain ? std::string(1, character) : escaped;
    }
    return text + '"';
}
template <typename Item> std::string Json(const std::vector<Item>& items)
{
    std::string text;
    for (const Item& item : items) text += (text.empty() ? "" : ",") + Json(item);
    return "[" + text + "]";
}
} // namespace recorder

namespace ops {
enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE, INVALID_TYPE };
enum class DependScope { ALL, TILING, INVALID_SCOPE };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class HcclServerType { AICPU, AICORE, CCU };

struct OpParamDef {
    using Types = std::vector<ge::DataType>;
    using Formats = std::vector<ge::Format>;

    explicit OpParamDef(const char* name) : name_(name) {}
    OpParamDef& ParamType(Option option) { presence_ = option; return *this; }
    OpParamDef& DataType(Types values) { types_.SetColumn(recorder::Numbers(values)); return *this; }
    OpParamDef& DataTypeList(Types values) { types_.SetList(recorder::Numbers(values)); return *this; }
    OpParamDef& DataTypeForBinQuery(Types values) { types_.SetQuery(values.size()); return *this; }
    OpParamDef& Format(Formats values) { formats_.SetColumn(recorder::Numbers(values)); return *this; }
    OpParamDef& FormatList(Formats values) { formats_.SetList(recorder::Numbers(values)); return *this; }
    OpParamDef& FormatForBinQuery(Formats values) { formats_.SetQuery(values.size()); return *this; }
    OpParamDef& Scalar() { scalar_ = true; return *this; }
    OpParamDef& ScalarList() { return Scalar(); }
    OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL)
    {
        if (scope != DependScope::INVALID_SCOPE) valueDepend_ = option == REQUIRED || option == OPTIONAL;
        return *this;
    }
    OpParamDef& To(ge::DataType type)
    {
        if (scalar_ && followKind_ == FollowType::INVALID_TYPE) toType_ = type;
        return *this;
    }
    OpParamDef& To(const char* input)
    {
        if (scalar_ && followKind_ == FollowType::INVALID_TYPE) toInput_ = input;
        return *this;
    }
    OpParamDef& Follow(const char* input, FollowType kind = FollowType::ALL)
    {
        if (!HasTo() && kind != FollowType::INVALID_TYPE) {
            follows_ = input;
            followKind_ = kind;
        }
        return *this;
    }
    OpParamDef& UnknownShapeFormat(Formats) { return *this; }
    OpParamDef& AutoContiguous() { return *this; }
    OpParamDef& IgnoreContiguous() { return *this; }
    OpParamDef& OutputShapeDependOnCompute() { return *this; }
    OpParamDef& Version(uint32_t) { return *this; }
    OpParamDef& InitValue(uint64_t) { return *this; }
    OpParamDef& Comment(const char*) { return *this; }

    bool HasTo() const { return toType_ != ge::DT_UNDEFINED || !toInput_.empty(); }
    std::string name_, toInput_, follows_;
    Option presence_ = REQUIRED;
    recorder::Values types_, formats_;
    bool scalar_ = false, valueDepend_ = false;
    ge::DataType toType_ = ge::DT_UNDEFINED;
    FollowType followKind_ = FollowType::INVALID_TYPE;
};

struct OpAttrDef {
    explicit OpAttrDef(const char* name) : name_(name) {}
    OpAttrDef& AttrType(Option option) { optional_ |= option == OPTIONAL; return *this; }
    OpAttrDef& Version(uint32_t) { return *this; }
    OpAttrDef& Comment(const char*) { return *this; }
#define RECORDER_ATTRIBUTE(Method, type, Argument, Stored)                                         \
    OpAttrDef& Method()                                                                            \
    {                                                                                              \
        defaults_.emplace(type_ = type, recorder::Json(Stored{}));                                 \
        return *this;                                                                              \
    }                                                                                              \
    OpAttrDef& Method(Argument value)                                                              \
    {                                                                                              \
        defaults_[type_ = type] = recorder::Json(Stored(value));                                   \
        return *this;                                                                              \
    }
    RECORDER_ATTRIBUTE(Bool, "bool", bool, bool)
    RECORDER_ATTRIBUTE(Float, "float", float, float)
    RECORDER_ATTRIBUTE(Int, "int", int64_t, int64_t)
    RECORDER_ATTRIBUTE(String, "str", const char*, std::string)
    RECORDER_ATTRIBUTE(ListBool, "listBool", std::vector<bool>, std::vector<bool>)
    RECORDER_ATTRIBUTE(ListFloat, "listFloat", std::vector<float>, std::vector<float>)
    RECORDER_ATTRIBUTE(ListInt, "listInt", std::vector<int64_t>, std::vector<int64_t>)
    RECORDER_ATTRIBUTE(ListListInt, "listListInt", std::vector<std::vector<int64_t>>,
                       std::vector<std::vector<int64_t>>)
#undef RECORDER_ATTRIBUTE

    std::string name_, type_ = "bool";
    bool optional_ = false;
    std::map<std::string, std::string> defaults_; // as JSON, for each type that was set
};

struct OpAICoreConfig {
    OpAICoreConfig() = default;
    OpAICoreConfig(const char*)
    {
        DynamicCompileStaticFlag(true).DynamicFormatFlag(true).DynamicRankSupportFlag(true);
        DynamicShapeSupportFlag(true).NeedCheckSupportFlag(false).PrecisionReduceFlag(true);
    }
    OpParamDef& Input(const char* name) { return recorder::FindOrAppend(inputs_, name); }
    OpParamDef& Output(const char* name) { return recorder::FindOrAppend(outputs_, name); }
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) { flags_[key] = value; return *this; }
    OpAICoreConfig& DynamicCompileStaticFlag(bool on) { return Flag_("dynamicCompileStatic.flag", on); }
    OpAICoreConfig& DynamicFormatFlag(bool on) { return Flag_("dynamicFormat.flag", on); }
    OpAICoreConfig& DynamicRankSupportFlag(bool on) { return Flag_("dynamicRankSupport.flag", on); }
    OpAICoreConfig& DynamicShapeSupportFlag(bool on) { return Flag_("dynamicShapeSupport.flag", on); }
    OpAICoreConfig& NeedCheckSupportFlag(bool on) { return Flag_("needCheckSupport.flag", on); }
    OpAICoreConfig& PrecisionReduceFlag(bool on) { return Flag_("precision_reduce.flag", on); }

    OpAICoreConfig& Flag_(const char* key, bool on) { return ExtendCfgInfo(key, on ? "true" : "false"); }
    std::list<OpParamDef> inputs_, outputs_;
    std::map<std::string, std::string> flags_;
};

struct OpAICoreDef {
    OpAICoreDef& AddConfig(const char* soc) { configs[soc] = OpAICoreConfig(soc); return *this; }
    OpAICoreDef& AddConfig(const char* soc, OpAICoreConfig& config) { configs[soc] = config; return *this; }
    template <typename Function> OpAICoreDef& SetTiling(Function) { return *this; }
    std::map<std::string, OpAICoreConfig> configs;
};

struct OpMC2Def {
    OpMC2Def& HcclGroup(const char*) { return *this; }
    void HcclServerType(enum HcclServerType, const char* = nullptr) {}
};
} // namespace ops

namespace recorder {
// What a definition has recorded.
struct Definition {
    std::list<ops::OpParamDef> inputs, outputs;
    std::list<ops::OpAttrDef> attributes;
    ops::OpAICoreDef core;
};

// How to construct each type that OP_ADD names.
inline std::map<std::string, Definition (*)()>& Constructors()
{
    static std::map<std::string, Definition (*)()> constructors;
    return constructors;
}

// The functions that REGISTER_OP_AICORE_CONFIG gives for a type, by SoC.
inline std::map<std::string, ops::OpAICoreConfig (*)()>& ConfigMakers(const char* type)
{
    static std::map<std::string, std::map<std::string, ops::OpAICoreConfig (*)()>> makers;
    return makers[type];
}
} // namespace recorder

namespace ops {
class OpDef {
public:
    // The configs from file scope come first, so the derived constructor's own replace them.
    explicit OpDef(const char* type)
    {
        for (auto& [soc, make] : recorder::ConfigMakers(type)) recorded_.core.configs[soc] = make();
    }
    virtual ~OpDef() = default;
    OpParamDef& Input(const char* name) { return recorder::FindOrAppend(recorded_.inputs, name); }
    OpParamDef& Output(const char* name) { return recorder::FindOrAppend(recorded_.outputs, name); }
    OpAttrDef& Attr(const char* name) { return recorder::FindOrAppend(recorded_.attributes, name); }
    OpAICoreDef& AICore() { return recorded_.core; }
    OpMC2Def& MC2() { return mc2_; }
    template <typename Function> OpDef& SetInferShape(Function) { return *this; }
    template <typename Function> OpDef& SetInferDataType(Function) { return *this; }
    OpDef& FormatMatchMode(FormatCheckOption) { return *this; }
    OpDef& EnableFallBack() { return *this; }

    recorder::Definition recorded_;

private:
    OpMC2Def mc2_;
};
} // namespace ops

#define RECORDER_JOIN_(a, b) a##b
#define RECORDER_JOIN(a, b) RECORDER_JOIN_(a, b)
#define RECORDER_RUN(statement) static int RECORDER_JOIN(recorded, __COUNTER__) = ((statement), 0)
#define RECORDER_NAME(token) #token
#define OP_ADD(Type, ...) \
    RECORDER_RUN(::recorder::Constructors()[RECORDER_NAME(Type)] = [] { return Type(RECORDER_NAME(Type)).recorded_; })
#define REGISTER_OP_AICORE_CONFIG(Type, soc, make) \
    RECORDER_RUN(::recorder::ConfigMakers(RECORDER_NAME(Type))[RECORDER_NAME(soc)] = make)
