// The stand-in's data types and formats: those that real definitions use, with the SDK's numbers and names.
#pragma once

#define RECORDER_DATA_TYPES(X)                                                                              \
    X(DT_FLOAT, 0, "float32") X(DT_FLOAT16, 1, "float16") X(DT_INT8, 2, "int8") X(DT_INT32, 3, "int32")     \
    X(DT_UINT8, 4, "uint8") X(DT_INT16, 6, "int16") X(DT_UINT16, 7, "uint16") X(DT_UINT32, 8, "uint32")     \
    X(DT_INT64, 9, "int64") X(DT_UINT64, 10, "uint64") X(DT_DOUBLE, 11, "double") X(DT_BOOL, 12, "bool")    \
    X(DT_COMPLEX64, 16, "complex64") X(DT_COMPLEX128, 17, "complex128") X(DT_QINT8, 18, "qint8")            \
    X(DT_VARIANT, 26, "unknow") X(DT_BF16, 27, "bfloat16") X(DT_UNDEFINED, 28, "unknow")                    \
    X(DT_INT4, 29, "int4") X(DT_UINT1, 30, "uint1") X(DT_COMPLEX32, 33, "complex32")                        \
    X(DT_HIFLOAT8, 34, "hifloat8") X(DT_FLOAT8_E5M2, 35, "float8_e5m2")                                     \
    X(DT_FLOAT8_E4M3FN, 36, "float8_e4m3fn") X(DT_FLOAT8_E8M0, 37, "float8_e8m0")                           \
    X(DT_FLOAT4_E2M1, 40, "float4_e2m1") X(DT_FLOAT4_E1M2, 41, "float4_e1m2") X(DT_MAX, 43, "unknow")

#define RECORDER_FORMATS(X)                                                                                 \
    X(FORMAT_NCHW, 0, "NCHW") X(FORMAT_NHWC, 1, "NHWC") X(FORMAT_ND, 2, "ND")                               \
    X(FORMAT_NC1HWC0, 3, "NC1HWC0") X(FORMAT_FRACTAL_Z, 4, "FRACTAL_Z") X(FORMAT_HWCN, 16, "HWCN")          \
    X(FORMAT_NDHWC, 27, "NDHWC") X(FORMAT_FRACTAL_ZZ, 28, "UNKNOWN") X(FORMAT_FRACTAL_NZ, 29, "FRACTAL_NZ") \
    X(FORMAT_NCDHW, 30, "NCDHW") X(FORMAT_NDC1HWC0, 32, "NDC1HWC0") X(FORMAT_END, 55, "UNKNOWN")

namespace ge {
#define RECORDER_ENUMERATOR(name, number, text) name = number,
enum DataType { RECORDER_DATA_TYPES(RECORDER_ENUMERATOR) };
enum Format { RECORDER_FORMATS(RECORDER_ENUMERATOR) };
#undef RECORDER_ENUMERATOR
} // namespace ge
