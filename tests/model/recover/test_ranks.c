/* Jobs of several ranks. Every answer is worked out by hand. */
#include "tests/support/predicting.h"
#include "tests/support/random_numbers.h"

#include "model/base/array.h"

#define JOB "kind,gpu,name,start_ms,duration_ms,stream,grid,block\n"
/* Rank 1 arrives 4 ms after rank 0, and the transfer takes 1 ms. */
#define RANK_0 "kernel,0,quick,0,6,1,8,32\nkernel,0,ncclKernel_AllReduce,6,5,1,2,32\nkernel,0,update,11,2,1,8,32\n"
#define RANK_1 "kernel,1,slow,0,10,1,8,32\nkernel,1,ncclKernel_AllReduce,10,1,1,2,32\nkernel,1,update,11,2,1,8,32\n"

static const char *with(const char *options)
{
    return text_of("--ranks %s %s", plain_device(""), options);
}

static const struct {
    const char *options;
    double ms;
} WHAT_IFS[] = {{"", 13},
                {"--faster quick=3", 13},
                {"--faster slow=10", 9},
                {"--faster quick=0.5", 15},
                {"--faster nccl=2", 12.5},
                {"--faster update=2 --on-rank 0", 13},
                {"--faster update=2", 12},
                {"--faster nccl=2 --on-rank 1", 13},
                {"--remove nccl", 12},
                {"--set launch_us=1000 --on-rank 0", 13}};

START_TEST(collective_ends_one_transfer_after_the_last_rank_arrives)
{
    assert_near(predicted_ms(JOB RANK_0 RANK_1, with(WHAT_IFS[_i].options)), WHAT_IFS[_i].ms, 0.001);
}
END_TEST

START_TEST(collective_waits_only_for_the_ranks_of_its_group)
{
    const char *trace = "kind,gpu,name,start_ms,duration_ms,stream,grid,block,collective,group,group_size\n";
    for (int rank = 0; rank < 4; rank++) {
        int own = 2 + 2 * rank, arrives = rank < 2 ? 4 : 8;
        trace = text_of("%skernel,%d,work%d,0,%d,1,8,32\nkernel,%d,pair,%d,%d,1,2,32,all_reduce,%s,2\n", trace, rank,
                        rank, own, rank, own, arrives - own + 1, rank < 2 ? "low" : "high");
    }
    ck_assert_str_eq(times_of(trace, with("--faster work3=8")), "0-2 2-5 0-4 4-5 0-6 6-7 0-1 1-7");
}
END_TEST

/* Rank 0 works on while it waits. Once rank 1 arrives earlier, `update` shares the SMs with that work. Rank 1 waits for
 * a message all along, so neither GPU can be simulated ahead of the other. That message follows all of rank 0's work.
 */
START_TEST(work_beside_a_waiting_collective_meets_what_follows_it)
{
    const char *trace = "kind,gpu,name,start_ms,duration_ms,stream,grid,block,collective,peer\n"
                        "kernel,0,sum,0,21,1,2,32,all_reduce\nkernel,0,work,0,3,2,4,1024\nkernel,0,work,3,3,2,4,1024\n"
                        "kernel,0,work,6,3,2,4,1024\nkernel,0,update,21,2,1,4,1024\nkernel,0,out,23,1,1,2,32,send,1\n"
                        "kernel,1,in,0,24,2,2,32,recv,0\nkernel,1,slow,0,20,1,8,32\n"
                        "kernel,1,sum,20,1,1,2,32,all_reduce\n";
    ck_assert_str_eq(times_of(trace, with("--faster slow=5")), "0-5 0-3 3-7 7-11 5-9 11-12 0-12 0-4 4-5");
}
END_TEST

START_TEST(receive_waits_for_the_send_of_its_peer)
{
    const char *trace = "kind,gpu,name,start_ms,duration_ms,stream,grid,block,collective,peer\n"
                        "kernel,0,stage,0,4,1,8,32\nkernel,0,out,4,1,1,2,32,send,2\nkernel,1,apart,0,2,1,8,32\n"
                        "kernel,2,in,0,5,1,2,32,recv,0\nkernel,2,last,5,3,1,8,32\n";
    assert_near(predicted_ms(trace, with("")), 8, 0.001);
    assert_near(predicted_ms(trace, with("--faster stage=4")), 5, 0.001);
    assert_near(predicted_ms(trace, with("--faster apart=0.5")), 8, 0.001);
}
END_TEST

START_TEST(a_rank_whose_recording_begins_late_is_not_blamed_for_host_code)
{
    const char *json =
        json_of(JOB RANK_0 "kernel,1,quick,8,2,1,8,32\nkernel,1,ncclKernel_AllReduce,10,1,1,2,32\n", with(""));
    assert_contains(text_of("%.400s", strstr(json, "\"straggler_meanwhile\"")), "a later profiler start");
    ck_assert_ptr_null(strstr(json, "outside any range"));
}
END_TEST

START_TEST(report_names_the_straggler_and_the_path_crosses_to_it)
{
    const char *json = json_of(JOB RANK_0 RANK_1, with(""));
    ck_assert(json_number(json, "straggler") == 1 && json_number(strstr(json, "\"ranks\""), "waiting_ns") == 4e6);
    assert_contains(text_of("%.80s", strstr(json, "\"straggler_meanwhile\"")), "\"slow\"");
    ck_assert(json_number(strstr(json, "\"critical_path_ns\""), "communication") == 1e6);
    assert_contains(json, "--faster slow=2");
    ck_assert_ptr_null(strstr(json, "--faster quick"));
}
END_TEST

START_TEST(without_the_option_ranks_are_pointed_to_it)
{
    assert_contains(run_on(JOB RANK_0 RANK_1, plain_device("")).err, "--ranks");
    assert_contains(run_on(JOB RANK_0, text_of("%s %s", plain_device(""), scratch_file("other.csv", JOB RANK_1))).err,
                    "give --ranks");
}
END_TEST

START_TEST(folder_of_rank_files_needs_no_option)
{
    ck_assert_int_eq(RUN_SHELL(text_of("mkdir %s", scratch_path("job"))).status, 0);
    scratch_file("job/rank0.csv", JOB RANK_0);
    scratch_file("job/rank2.csv", JOB RANK_1);
    struct run run = RUN_SIM("--json", "--device", "a100", scratch_path("job"));
    ck_assert(json_number(run.out, "straggler") == 2);
    assert_contains(run.out, "Only 2 of the job's 3 ranks are here; rank 1 is the first that is missing");
}
END_TEST

START_TEST(small_broadcasts_root_goes_on_and_a_large_ones_waits)
{
    const char *job = JOB "kernel,0,root,0,1,1\nkernel,0,ncclKernel_Broadcast,1,%g,1\nkernel,0,rest,%g,20,1\n"
                          "kernel,1,other,0,1,1\nkernel,1,ncclKernel_Broadcast,1,%g,1\n";
    assert_near(predicted_ms(text_of(job, 0.01, 1.01, 0.01), with("--faster other=0.1")), 21.01, 0.001);
    assert_near(predicted_ms(text_of(job, 2.0, 3.0, 2.0), with("--faster other=0.1")), 32, 0.001);
    assert_near(predicted_ms(text_of(job, 0.01, 1.01, 0.01), with("--faster root=0.01 --faster rest=1000")), 100.03,
                0.001);
}
END_TEST

START_TEST(only_the_root_of_a_small_reduction_waits)
{
    const char *job = JOB "kernel,0,early,0,1,1\nkernel,0,ncclKernel_Reduce_RING,1,4.02,1\n"
                          "kernel,1,late,0,5,1\nkernel,1,ncclKernel_Reduce_RING,5,0.01,1\nkernel,1,rest,5.01,1,1\n";
    assert_near(predicted_ms(job, with("--faster early=0.1")), 10.02, 0.001);
    assert_near(predicted_ms(job, with("--faster late=0.1 --faster rest=1000")), 50.02, 0.001);
}
END_TEST

START_TEST(receive_waits_for_its_send)
{
    const char *job = JOB "kernel,0,stage0,0,5,1\nkernel,0,ncclKernel_Send,5,0.01,1\nkernel,1,ncclKernel_Recv,0,5.01,"
                          "1\nkernel,1,stage1,5.01,3,1\n";
    assert_near(predicted_ms(job, with("--faster stage0=5")), 4.01, 0.001);
}
END_TEST

START_TEST(call_follows_the_peer_copy_that_it_waited_for)
{
    const char *job = "kind,gpu,name,start_ms,duration_ms,id,after\nkernel,0,make,0,4\np2p,0,copy,4,1,c\nkernel,1,own,"
                      "0,1\nkernel,1,use,5,2,,%s\n";
    assert_near(predicted_ms(text_of(job, _i ? "c" : ""), with("--faster make=2")), 5, 0.001);
}
END_TEST

static const struct {
    const char *job, *options, *message;
} MISMATCHES[] = {
    {JOB RANK_0 RANK_1 "kernel,1,ncclKernel_AllReduce,13,1,1\n", "",
     "rank 1's collective 2 (all_reduce) has no match on rank 0"},
    {JOB RANK_0 "kernel,1,ncclKernel_AllGather,10,1,1\n", "",
     "rank 0's collective 1 (all_reduce) cannot meet rank 1's collective 1 (all_gather)"},
    {JOB RANK_0 RANK_1, "--from 7ms", "rank 1's collective 1 (all_reduce) has no match on rank 0"},
    {JOB RANK_0 RANK_1 "kernel,0,ncclKernel_AllReduce,20,1,1\nkernel,1,ncclKernel_AllReduce,90,1,1\n", "",
     "may be from different runs"},
    {JOB RANK_0 RANK_1, "--remove nccl --on-rank 1", "rank 0's collective 1 (all_reduce) can never meet"},
    {JOB RANK_0 RANK_1, "--on-rank 5", "there is no rank 5"},
    /* Each rank's second stream waits for its first, and they use the two in opposite orders. */
    {"kind,gpu,name,duration_ms,stream,id,after\nkernel,0,nccl_a,1,1,a\nkernel,0,nccl_b,1,2,b,a\nkernel,1,nccl_a,1,1,"
     "z\nkernel,1,nccl_b,1,2,y,z\n"
     "kernel,0,nccl_b,1,2,c\nkernel,0,nccl_a,1,1,d,c\nkernel,1,nccl_a,1,1,x\nkernel,1,nccl_b,1,2,w,x\n",
     "", "rank 0 waits for ever in its collective 3, nccl_b: rank 1 cannot reach it"},
};

START_TEST(collectives_that_cannot_meet_are_named)
{
    assert_contains(refusal(MISMATCHES[_i].job, with(MISMATCHES[_i].options), 1), MISMATCHES[_i].message);
}
END_TEST

START_TEST(repeated_rank_is_refused)
{
    const char *again = scratch_file("copy_rank0.csv", JOB RANK_0);
    assert_contains(RUN_SIM("--ranks", "--device", "a100", scratch_file("rank0.csv", JOB RANK_0), again).err,
                    "rank 0 is given twice");
}
END_TEST

static const char *table_of(int ranks, const char *prefix, double us_per_mb)
{
    const char *log = text_of("%s# nThread 1 nGpus 1\n", prefix);
    for (int rank = 0; rank < ranks; rank++)
        log = text_of("%s%s#  Rank %d Pid 7 on node device 0\n", log, prefix, rank);
    for (int mb = 1; mb <= 16; mb *= 4)
        log = text_of("%s%s %d 250 float sum %g 1.0 %g 0 %g 1.0 1.0 0\n", log, prefix, mb * 1000000, mb * us_per_mb,
                      2.0 * (ranks - 1) / ranks, mb * us_per_mb);
    return log;
}

START_TEST(network_tables_time_the_collectives)
{
    static const char *const PREFIXES[] = {"", "[1,0]<stdout>:", "[0] ", "0: "};
    const char *job = "kind,gpu,name,start_ms,duration_ms,bytes\nkernel,0,ncclKernel_AllReduce,0,3,8000000\nkernel,1,"
                      "slow,0,2\nkernel,1,ncclKernel_AllReduce,2,1,8000000\n";
    const char *network = text_of(
        "--network %s",
        scratch_file("tables.log", text_of("%s%s", table_of(2, PREFIXES[_i], 50), table_of(32, PREFIXES[_i], 800))));
    assert_near(predicted_ms(job, with(network)), 2.4, 0.01);
    assert_near(predicted_ms(job, with(text_of("%s --world-size 32", network))), 8.4, 0.01);
    assert_contains(run_on(job, with(text_of("%s --world-size 8", network))).out, "and no whole step");
}
END_TEST

START_TEST(cut_table_is_refused)
{
    const char *table = table_of(2, "", 50), *cut = scratch_bytes("cut.log", table, strlen(table) - 12);
    assert_contains(refusal(JOB RANK_0 RANK_1, with(text_of("--network %s", cut)), 1),
                    "cut.log:6: this row is cut short");
    assert_contains(refusal(JOB RANK_0 RANK_1, with(text_of("--network %s", scratch_file("x.log", "hello\n"))), 1),
                    "holds no table");
}
END_TEST

/* Rounds of compute and an all-reduce. The files give each rank its own clock if `shifted`. */
enum { MOST_RANKS = 6 };
static void random_job(uint64_t random, size_t ranks, bool shifted, const char *paths[MOST_RANKS])
{
    const char *texts[MOST_RANKS];
    long now_us = 0;
    for (size_t rank = 0; rank < ranks; rank++) texts[rank] = "kind,name,start_us,duration_us,grid,block\n";
    for (uint32_t round = random_below(&random, 8) + 1; round; round--) {
        long works_us[MOST_RANKS], end_us = 0, transfer_us = 10 + random_below(&random, 500);
        for (size_t rank = 0; rank < ranks; rank++) works_us[rank] = 10 + random_below(&random, 3000);
        for (size_t rank = 0; rank < ranks; rank++) end_us = MAX(end_us, works_us[rank] + transfer_us);
        for (size_t rank = 0; rank < ranks; rank++) {
            long at_us = now_us + (shifted ? 7777777 * (long)rank : 0);
            texts[rank] = text_of("%skernel,work%u,%ld,%ld,%u,128\nkernel,nccl_all_reduce,%ld,%ld,2,64\n", texts[rank],
                                  random_below(&random, 2), at_us, works_us[rank], 1 + random_below(&random, 900),
                                  at_us + works_us[rank], end_us - works_us[rank]);
        }
        now_us += end_us;
    }
    for (size_t rank = 0; rank < ranks; rank++)
        paths[rank] = scratch_file(text_of("%s_rank%zu.csv", shifted ? "shifted" : "plain", rank), texts[rank]);
}

static const char *figures_of(const char *const *paths, size_t count, bool backward, const char *options)
{
    const char *files = "";
    for (size_t i = 0; i < count; i++) files = text_of("%s %s", files, paths[backward ? count - 1 - i : i]);
    struct run run = RUN_SHELL(text_of("\"$SIM\" --csv --device t4 --faster work=1.7 %s %s", options, files));
    ck_assert_msg(run.status == 0, "%s", run.err);
    return run.out;
}

START_TEST(order_of_ranks_and_their_clocks_change_nothing)
{
    const char *plain[MOST_RANKS] = {0}, *shifted[MOST_RANKS] = {0};
    size_t ranks = 2 + (size_t)_i % (MOST_RANKS - 1);
    random_job((uint64_t)_i, ranks, false, plain);
    random_job((uint64_t)_i, ranks, true, shifted);
    ck_assert_str_eq(figures_of(shifted, ranks, true, "--ranks"), figures_of(plain, ranks, false, "--ranks"));
    ck_assert_str_eq(figures_of(plain, 1, false, "--ranks"), figures_of(plain, 1, false, ""));
}
END_TEST

START_TEST(real_job_replays_and_has_its_straggler)
{
    const char *path = corpus_path("ranks/dlrm-8xv100");
    if (!path) return;
    const char *json = RUN_SIM("--json", path).out;
    ck_assert(fabs(json_number(json, "replay_error_percent")) < 1 && json_number(json, "straggler") == 7);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, collective_ends_one_transfer_after_the_last_rank_arrives, 0, COUNT_OF(WHAT_IFS));
    tcase_add_loop_test(tests, call_follows_the_peer_copy_that_it_waited_for, 0, 2);
    tcase_add_loop_test(tests, collectives_that_cannot_meet_are_named, 0, COUNT_OF(MISMATCHES));
    tcase_add_loop_test(tests, network_tables_time_the_collectives, 0, 4);
    tcase_add_loop_test(tests, order_of_ranks_and_their_clocks_change_nothing, 0, 25);
    tcase_add_test(tests, report_names_the_straggler_and_the_path_crosses_to_it);
    tcase_add_test(tests, without_the_option_ranks_are_pointed_to_it);
    tcase_add_test(tests, folder_of_rank_files_needs_no_option);
    tcase_add_test(tests, small_broadcasts_root_goes_on_and_a_large_ones_waits);
    tcase_add_test(tests, only_the_root_of_a_small_reduction_waits);
    tcase_add_test(tests, receive_waits_for_its_send);
    tcase_add_test(tests, repeated_rank_is_refused);
    tcase_add_test(tests, cut_table_is_refused);
    tcase_add_test(tests, real_job_replays_and_has_its_straggler);
    tcase_add_test(tests, collective_waits_only_for_the_ranks_of_its_group);
    tcase_add_test(tests, work_beside_a_waiting_collective_meets_what_follows_it);
    tcase_add_test(tests, receive_waits_for_the_send_of_its_peer);
    tcase_add_test(tests, a_rank_whose_recording_begins_late_is_not_blamed_for_host_code);
}
