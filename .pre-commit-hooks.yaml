# Both hooks run serially: opscan uses all cores itself, and parallel runs would report one operator several times.
- id: opscan-check
  name: opscan check
  description: Find SoC mistakes in the operators that the staged files belong to.
  entry: opscan check
  language: python
  require_serial: true

- id: opscan-migrate
  name: opscan migrate
  description: Fail if a staged operator registers by SoC name where it could register by arch.
  entry: opscan migrate --check
  language: python
  files: (\.(cpp|cc|cxx|h|hh|hpp|hxx|inc|cmake)|(^|/)CMakeLists\.txt)$
  require_serial: true
