UNWIND range(0, size($labels) - 1) AS id
CREATE (:Cluster {build: $build, id: id, label: $labels[id]})
