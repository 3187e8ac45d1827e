version: v2
inputs:
  - directory: ../../proto
plugins:
  - local: protoc-gen-es
    out: gen
    opt: [target=dts, json_types=true, import_extension=js]
