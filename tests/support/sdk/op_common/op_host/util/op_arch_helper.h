// The stand-in for registration by arch. It knows the archs that the tests use.
#pragma once
#include "register/op_def_registry.h"

enum class NpuArch { DAV_1001, DAV_2002, DAV_2201, DAV_3002, DAV_3510 };

namespace Ops::Base {
constexpr NpuArch DAV_1001 = NpuArch::DAV_1001, DAV_2002 = NpuArch::DAV_2002, DAV_2201 = NpuArch::DAV_2201,
                  DAV_3002 = NpuArch::DAV_3002, DAV_3510 = NpuArch::DAV_3510;
}

namespace opbase {
struct ArchConfigHelper {
    template <typename... Config> static void AddConfigByArch(ops::OpAICoreDef& core, NpuArch arch, Config&... config)
    {
        static const std::map<NpuArch, std::vector<const char*>> socs = {
            {NpuArch::DAV_1001, {"ascend910"}},
            {NpuArch::DAV_2002, {"ascend310p"}},
            {NpuArch::DAV_2201, {"ascend910b", "ascend910_93"}},
            {NpuArch::DAV_3002, {"ascend310b"}},
            {NpuArch::DAV_3510, {"ascend950", "ascend350"}},
        };
        for (const char* soc : socs.at(arch)) {
            core.AddConfig(soc, config...);
        }
    }
};
} // namespace opbase
