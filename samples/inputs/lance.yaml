D1:
  short_clips:
    dataset_names:
      my_set:
        data_dir: [datasets/mine.parquet]
    video_frame_sampler_args:
      type: "multi_clips"
      res_dump: ["12fps_360p"]
      params:
        temporal: 4
        sample_fps: 12
        max_duration: 4
        assert_seconds: false
        truncate: false
