UNWIND range(0, size($keys) - 1) AS row
CREATE (:Packed {build: $build, name: $name, key: $keys[row], bytes: $bytes[row]})
