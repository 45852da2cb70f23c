// Prints a line "signature JSON" for each type, with the keys of a definition in `opscan show --format json`.
// It computes the rows by another method than opscan does: it counts through them like an odometer.
#include "register/op_def_registry.h"

namespace recorder {
using ops::FollowType;
using ops::OpParamDef;
using Parameters = std::vector<OpParamDef>;
using Axis = Values OpParamDef::*;
constexpr Axis TYPES = &OpParamDef::types_, FORMATS = &OpParamDef::formats_;

// The position of a parameter, or -1.
int Find(const Parameters& parameters, const std::string& name)
{
    for (size_t position = 0; position < parameters.size(); ++position) {
        if (parameters[position].name_ == name) return position;
    }
    return -1;
}

struct Sides {
    Parameters inputs, outputs;

    std::vector<OpParamDef*> All()
    {
        std::vector<OpParamDef*> all;
        for (OpParamDef& input : inputs) all.push_back(&input);
        for (OpParamDef& output : outputs) all.push_back(&output);
        return all;
    }
};

struct Follows {
    struct Link { std::string target; FollowType kind; };
    struct Late { bool isInput; std::string name; Axis axis; };
    std::map<std::string, Link> links; // by name alone, for inputs and outputs
    std::vector<Late> ofLists;
};

// The input at the end of a follower's chain, or -1.
int FollowedInput(const Sides& sides, const Follows& follows, const OpParamDef& follower)
{
    std::string name = follower.follows_;
    if (name == follower.name_) return Find(sides.outputs, name) < 0 ? -1 : Find(sides.inputs, name);
    for (size_t steps = 0; follows.links.count(name); ++steps) {
        const Follows::Link& link = follows.links.at(name);
        if (link.kind != follower.followKind_ || steps > follows.links.size()) return -1;
        name = link.target;
    }
    return Find(sides.inputs, name);
}

Follows ApplyFollows(Sides& sides)
{
    Follows follows;
    size_t position = 0;
    for (OpParamDef* follower : sides.All()) {
        bool isInput = position++ < sides.inputs.size();
        int found = follower->follows_.empty() ? -1 : FollowedInput(sides, follows, *follower);
        if (found < 0) continue;
        OpParamDef target = sides.inputs[found];
        FollowType kind = follower->followKind_;
        follows.links[follower->name_] = {target.name_, kind};
        for (Axis axis : {TYPES, FORMATS}) {
            if (kind != FollowType::ALL && kind != (axis == TYPES ? FollowType::DTYPE : FollowType::FORMAT)) continue;
            Values &own = follower->*axis, &source = target.*axis;
            if (source.mode != Mode::Unset) own.mode = source.mode;
            if (source.mode == Mode::Column) own.column = source.column;
            if (source.mode == Mode::List) {
                own.list = {source.list.front()};
                follows.ofLists.push_back({isInput, follower->name_, axis});
            }
        }
    }
    return follows;
}

void Merge(Parameters& parameters, const std::list<OpParamDef>& overrides)
{
    for (OpParamDef merged : overrides) {
        int found = Find(parameters, merged.name_);
        if (found < 0) {
            parameters.push_back(merged);
            continue;
        }
        OpParamDef& defined = parameters[found];
        for (Axis axis : {TYPES, FORMATS}) {
            if ((merged.*axis).column.empty()) (merged.*axis).column = (defined.*axis).column;
            if ((merged.*axis).list.empty()) (merged.*axis).list = (defined.*axis).list;
        }
        merged.valueDepend_ |= defined.valueDepend_;
        defined = merged;
    }
    for (OpParamDef& parameter : parameters) {
        Values& formats = parameter.formats_;
        if (formats.column.empty() && formats.list.empty()) formats = {Mode::List, {}, {ge::FORMAT_ND}};
    }
}

bool TakesPart(const OpParamDef& parameter, Axis axis)
{
    return axis == TYPES ? !parameter.HasTo() : !parameter.scalar_ && !parameter.valueDepend_;
}

// One wheel of the odometer. The first is the index into the columns, and the last turns fastest.
struct Wheel { size_t length, position = 0; };

bool Advance(std::vector<Wheel>& wheels)
{
    for (auto wheel = wheels.rbegin(); wheel != wheels.rend(); ++wheel) {
        if (++wheel->position < wheel->length) return true;
        wheel->position = 0;
    }
    return false;
}

// Puts a value for each row into the columns. Returns false if the columns differ in length.
bool ExpandRows(Sides& sides)
{
    std::set<size_t> lengths;
    std::vector<Wheel> wheels = {{1}};
    std::map<const Values*, size_t> wheelOf;
    for (OpParamDef* parameter : sides.All()) {
        for (Axis axis : {TYPES, FORMATS}) {
            const Values& values = parameter->*axis;
            if (!TakesPart(*parameter, axis) || values.mode == Mode::Unset) continue;
            wheelOf[&values] = values.mode == Mode::List ? wheels.size() : 0;
            if (values.mode == Mode::List) wheels.push_back({values.list.size()});
            if (values.mode == Mode::Column) lengths.insert(wheels[0].length = values.column.size());
        }
    }
    if (lengths.size() > 1) return false;

    std::map<const Values*, std::vector<int>> rows;
    do {
        for (OpParamDef* parameter : sides.All()) {
            if (parameter->toType_ != ge::DT_UNDEFINED) rows[&parameter->types_].push_back(parameter->toType_);
            if (!TakesPart(*parameter, FORMATS)) rows[&parameter->formats_].push_back(ge::FORMAT_ND);
        }
        for (auto [values, wheel] : wheelOf) {
            rows[values].push_back((wheel ? values->list : values->column)[wheels[wheel].position]);
        }
    } while (Advance(wheels));

    size_t position = 0;
    for (OpParamDef* parameter : sides.All()) {
        if (position++ >= sides.inputs.size() && parameter->scalar_) continue;
        bool waitsForInput = parameter->HasTo() && parameter->toType_ == ge::DT_UNDEFINED;
        if (!waitsForInput) parameter->types_.column = rows[&parameter->types_];
        parameter->formats_.column = rows[&parameter->formats_];
    }
    return true;
}

Sides Resolve(const Definition& definition, const ops::OpAICoreConfig& config)
{
    Sides sides = {{definition.inputs.begin(), definition.inputs.end()},
                   {definition.outputs.begin(), definition.outputs.end()}};
    Follows follows = ApplyFollows(sides);
    Merge(sides.inputs, config.inputs_);
    Merge(sides.outputs, config.outputs_);
    if (!ExpandRows(sides)) {
        for (OpParamDef* parameter : sides.All()) parameter->types_.column = parameter->formats_.column = {};
        return sides;
    }
    for (OpParamDef& scalar : sides.inputs) {
        int found = scalar.toInput_.empty() ? -1 : Find(sides.inputs, scalar.toInput_);
        bool isDefined = found >= 0 && size_t(found) < definition.inputs.size();
        if (isDefined && sides.inputs[found].toInput_.empty()) scalar.types_.column = sides.inputs[found].types_.column;
    }
    for (auto& [isInput, name, axis] : follows.ofLists) {
        Parameters& side = isInput ? sides.inputs : sides.outputs;
        OpParamDef& target = sides.inputs[Find(sides.inputs, follows.links[name].target)];
        (side[Find(side, name)].*axis).column = (target.*axis).column;
    }
    return sides;
}

std::string Joined(const std::vector<std::string>& parts, const char* brackets)
{
    std::string text;
    for (const std::string& part : parts) text += (text.empty() ? "" : ",") + part;
    return brackets[0] + text + brackets[1];
}

std::string Object(const std::map<std::string, std::string>& members)
{
    std::vector<std::string> parts;
    for (auto& [key, json] : members) parts.push_back(Json(key) + ":" + json);
    return Joined(parts, "{}");
}

std::string Names(const std::vector<int>& numbers, Axis axis)
{
#define RECORDER_NAMED(name, number, text) {number, text},
    static const std::map<int, std::string> types = {RECORDER_DATA_TYPES(RECORDER_NAMED)};
    static const std::map<int, std::string> formats = {RECORDER_FORMATS(RECORDER_NAMED)};
    std::vector<std::string> names;
    for (int number : numbers) names.push_back((axis == TYPES ? types : formats).at(number));
    return Json(names);
}

std::string ParametersJson(const Parameters& parameters)
{
    static const std::string presences[] = {"ignore", "optional", "required", "dynamic", "virtual"};
    std::vector<std::string> parts;
    for (const OpParamDef& parameter : parameters) {
        const Values& types = parameter.types_;
        parts.push_back(Object({{"name", Json(parameter.name_)},
                                {"presence", Json(presences[parameter.presence_])},
                                {"dtypes", Names(types.column.empty() ? types.list : types.column, TYPES)},
                                {"formats", Names(parameter.formats_.column, FORMATS)}}));
    }
    return Joined(parts, "[]");
}

std::string DefinitionJson(const std::string& type, Definition definition)
{
    std::vector<std::string> attributes;
    for (ops::OpAttrDef& attribute : definition.attributes) {
        attribute.defaults_.emplace("bool", "false");
        attributes.push_back(Object({{"name", Json(attribute.name_)},
                                     {"type", Json(attribute.type_)},
                                     {"required", Json(!attribute.optional_)},
                                     {"default", attribute.optional_ ? attribute.defaults_[attribute.type_] : "null"}}));
    }
    std::map<std::string, std::string> socs;
    for (auto& [soc, config] : definition.core.configs) {
        Sides sides = Resolve(definition, config);
        std::map<std::string, std::string> flags;
        for (auto& [key, value] : config.flags_) flags[key] = Json(value);
        socs[soc] = Object({{"inputs", ParametersJson(sides.inputs)},
                            {"outputs", ParametersJson(sides.outputs)},
                            {"flags", Object(flags)}});
    }
    return Object({{"type", Json(type)}, {"attributes", Joined(attributes, "[]")}, {"socs", Object(socs)}});
}
} // namespace recorder

int main()
{
    for (auto& [type, construct] : recorder::Constructors()) {
        std::printf("signature %s\n", recorder::DefinitionJson(type, construct()).c_str());
    }
}
