#include "suites.h"

int main(void) {
    return run_cases((TCase *[]){fp_text_tests(), fp_sampler_tests(), fp_clip_tests(),
                                 fp_system_tests(), fp_times_tests(), fp_scaler_tests(),
                                 fp_source_tests(), fp_mp4_tests(), fp_container_tests(),
                                 fp_codec_tests(), fp_csv_tests(), fp_queue_tests(),
                                 fp_journal_tests(), fp_aws_tests(), fp_remote_tests(), NULL});
}
