"""Stage 5. The CANN SDK: its names, its objects, registration and signatures.

To support a new call of the SDK, add it to `sdk_calls`, or to `signature.methods` if it only
describes an input, output, attribute or config.

- `sdk` has the SDK's names, and `sdk_headers` those of its headers.
- `quick_look` tells whether a source may hold a definition at all.
- `plain` reads the simplest definitions without the evaluator, after `prune` has shortened them.
- `evaluation` runs the evaluator on the others. It starts at the macros in `file_scope`.
- `sdk_host` plugs the SDK into the evaluator. `registrar` and `recorder` collect what it finds.
- `unknown_macros` and `unreached_code` report code that may register SoCs unseen.
- `missing_headers` and `definition_macros` report what a header that was not found may hide.
- `found` applies the SoC table to the result.
- `signature_scan` runs the evaluator for signatures, and `signature` has the SDK's rules for them.
"""
