# Client code for phones and servers. Keep the plugins that you want, and from the repository's root run:
#
#     buf generate --template clients/buf.gen.yaml
#
# Each plugin must be on your PATH. Each language has one for the messages and one for Connect calls.
version: v2
inputs:
  - directory: proto
managed:
  enabled: true
  disable:
    - file_option: java_package
  override:
    # Make this your Go module's path to gen/go.
    - file_option: go_package_prefix
      value: example.com/yourapp/gen/go
plugins:
  - local: protoc-gen-swift
    out: gen/swift
    opt: Visibility=Public
  - local: protoc-gen-connect-swift
    out: gen/swift
    opt: [GenerateAsyncMethods=true, Visibility=Public]

  # Kotlin builds on the Java messages. These two need protoc itself.
  - protoc_builtin: java
    out: gen/kotlin
    opt: lite
  - protoc_builtin: kotlin
    out: gen/kotlin
    opt: lite
  - local: protoc-gen-connect-kotlin
    out: gen/kotlin

  - local: protoc-gen-dart
    out: gen/dart
  - local: protoc-gen-connect-dart
    out: gen/dart

  - local: protoc-gen-go
    out: gen/go
    opt: paths=source_relative
  - local: protoc-gen-connect-go
    out: gen/go
    opt: paths=source_relative
