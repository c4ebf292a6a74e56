/* The engine's rules, each on a case small enough to work out by hand. */
#include "tests/support/predicting.h"

/* Blocks that only hold their slots, so each takes its kernel's time per wave. Two of 1,024 threads fill an SM. */
#define HOLDING "kind,stream,duration_ms,grid,block,issue_ms,priority,sm_percent,dram_percent\n"
#define WORKING "kind,stream,duration_ms,grid,block\n"
#define COPIES "kind,stream,duration_ms,bytes,host_memory\n"

START_TEST(small_kernels_run_side_by_side)
{
    ck_assert_str_eq(times_of(WORKING "kernel,1,2,2,256\nkernel,2,3,2,256\n", plain_device("")), "0-2 0-3");
}
END_TEST

START_TEST(kernels_that_saturate_the_gpu_conserve_work)
{
    ck_assert_str_eq(times_of(WORKING "kernel,1,2,4,1024\nkernel,2,2,4,1024\n", plain_device("")), "0-4 0-4");
}
END_TEST

START_TEST(small_kernel_cannot_overtake_a_blocked_one)
{
    const char *trace = HOLDING "kernel,1,2,9,768,0,0,0,0\nkernel,2,1,1,32,0.1,0,0,0\n";
    ck_assert_str_eq(times_of(trace, plain_device("")), "0-2 1-2");
}
END_TEST

START_TEST(higher_priority_takes_the_next_free_slot_but_evicts_nothing)
{
    const char *trace = HOLDING "kernel,1,100,800,1024,0,0,0,0\nkernel,2,1,8,1024,10.5,-1,0,0\n";
    ck_assert_str_eq(times_of(trace, plain_device("")), "0-101 11-12");
}
END_TEST

START_TEST(block_takes_whole_warps)
{
    const char *trace = HOLDING "kernel,1,1,4,1024,0,0,0,0\nkernel,2,1,4,993,0,0,0,0\nkernel,3,1,1,1,0,0,0,0\n";
    ck_assert_str_eq(times_of(trace, plain_device("")), "0-1 0-1 1-2");
}
END_TEST

START_TEST(registers_and_shared_memory_keep_kernels_apart)
{
    const char *header = "kind,stream,duration_ms,grid,block,registers,shared_bytes\n";
    ck_assert_str_eq(times_of(text_of("%skernel,1,1,4,256,160,0\nkernel,2,1,4,256,160,0\n", header), plain_device("")),
                     "0-1 1-2");
    ck_assert_str_eq(
        times_of(text_of("%skernel,1,1,4,64,8,40000\nkernel,2,1,4,64,8,40000\n", header), plain_device("")), "0-1 1-2");
    ck_assert_str_eq(
        times_of(text_of("%skernel,1,1,4,64,8,30000\nkernel,2,1,4,64,8,30000\n", header), plain_device("")), "0-1 0-1");
}
END_TEST

/* The largest SM that a device may have. The first kernel leaves a byte too few for three blocks, or just enough. */
START_TEST(room_is_exact_to_the_byte_on_the_largest_sm)
{
    enum { BLOCK_BYTES = 5592405 };
    const char *device = plain_device("shared_per_sm = 16777216\nshared_unit = 1"),
               *trace = text_of("kind,stream,duration_ms,grid,block,shared_bytes\n"
                                "kernel,1,10,4,32,%d\nkernel,2,1,12,32,%d\n",
                                (1 << 24) - 3 * BLOCK_BYTES + _i, BLOCK_BYTES);
    ck_assert_str_eq(times_of(trace, device), _i ? "0-10 0-2" : "0-10 0-1");
}
END_TEST

START_TEST(compute_and_memory_bound_kernels_interfere_less_than_two_of_a_kind)
{
    const char *compute = "kernel,%d,1,4,512,0,0,90,10\n", *memory = "kernel,%d,1,4,512,0,0,10,90\n";
    const char *pairs[][2] = {{compute, memory}, {compute, compute}, {memory, memory}};
    /* The memory is saturated at 80% of its peak. */
    const double expected_ms[] = {1 + 10 / 80.0, 1.8, 2};
    const char *trace = text_of(HOLDING "%s%s", text_of(pairs[_i][0], 1), text_of(pairs[_i][1], 2));
    assert_near(predicted_ms(trace, plain_device("")), expected_ms[_i], 0.01);
}
END_TEST

START_TEST(kernels_that_live_in_the_l2_cache_share_its_bandwidth)
{
    const char *trace = "kind,stream,duration_ms,grid,block,sm_percent,dram_percent,l2_percent,memory_percent\n"
                        "kernel,1,1,4,512,10,0,60,60\nkernel,2,1,4,512,10,%d,%d,%d\n";
    assert_near(predicted_ms(text_of(trace, 0, 60, 60), plain_device("")), 120 / 80.0, 0.01);
    assert_near(predicted_ms(text_of(trace, 70, 20, 70), plain_device("")), 1, 0.01);
    /* Neither the DRAM nor the L2 cache explains 95%, so that is the SM's own L1 cache. */
    assert_near(predicted_ms(text_of(trace, 0, 5, 95), plain_device("")), 1.05, 0.01);
}
END_TEST

START_TEST(kernel_without_a_grid_takes_the_room_that_is_free)
{
    const char *trace = "kind,stream,duration_ms,grid,block,registers\nkernel,1,100,%d,%d,%d\nkernel,2,1,,,\n";
    /* Four warps are an eighth of what saturates an SM. */
    ck_assert_str_eq(times_of(text_of(trace, 4, 128, 32), plain_device("")), "0-100.125 0-1.125");
    ck_assert_str_eq(times_of(text_of(trace, 4, 256, 255), plain_device("")), "0-100 100-101");
    /* With one SM taken, its 64 blocks take 22 waves on the other three. */
    ck_assert_str_eq(times_of(text_of(trace, 1, 256, 255), plain_device("")), "0-100 0-1.375");
}
END_TEST

START_TEST(kernel_without_a_grid_fills_the_gpu)
{
    ck_assert_str_eq(times_of("kind,stream,duration_ms\nkernel,1,1\nkernel,2,1\n", plain_device("")), "0-1 1-2");
}
END_TEST

START_TEST(two_billion_blocks_keep_their_time)
{
    assert_near(predicted_ms(WORKING "kernel,1,12,2000000000,256\n", text_of("%s --streams 3", plain_device(""))), 36,
                0.001);
}
END_TEST

START_TEST(queue_is_freed_when_its_kernel_is_dispatched)
{
    const char *trace = WORKING "kernel,1,1,1,1\nkernel,1,1,1,1\n", *device = plain_device("");
    assert_near(predicted_ms(trace, text_of("%s --streams 32", device)), 5, 0);
    assert_near(predicted_ms(trace, text_of("%s --streams 32 --order breadth", device)), 2, 0);
    assert_near(predicted_ms(trace, text_of("%s --streams 32 --set queues=32", device)), 2, 0);
}
END_TEST

START_TEST(only_so_many_kernels_are_resident)
{
    const char *trace = WORKING "kernel,1,1,1,1\n";
    ck_assert_str_eq(times_of(trace, text_of("%s --streams 3", plain_device("resident_kernels = 2"))), "0-1 0-1 1-2");
}
END_TEST

START_TEST(default_stream_orders_blocking_streams_only)
{
    const char *trace = "kind,stream,stream_type,duration_ms,grid,block\n"
                        "kernel,a,,1,1,1\nkernel,default,,1,1,1\nkernel,b,,1,1,1\nkernel,c,non_blocking,1,1,1\n";
    ck_assert_str_eq(times_of(trace, plain_device("")), "0-1 1-2 2-3 0-1");
    ck_assert_str_eq(times_of(trace, text_of("%s --no-default-stream", plain_device(""))), "0-1 0-1 0-1 0-1");
}
END_TEST

START_TEST(directions_share_one_engine_or_slow_each_other)
{
    const char *trace = COPIES "h2d,1,2,,\nd2h,2,1,,\n";
    ck_assert_str_eq(times_of(trace, plain_device("")), "0-2 0-1");
    ck_assert_str_eq(times_of(trace, plain_device("copy_engines = 1")), "0-2 2-3");
    ck_assert_str_eq(times_of(trace, plain_device("duplex_slowdown = 2")), "0-3 0-2");
    ck_assert_str_eq(times_of(trace, plain_device("d2h_duplex_slowdown = 1.5")), "0-2 0-1.5");
}
END_TEST

START_TEST(engine_stays_with_a_stream_that_has_copies_ready)
{
    ck_assert_str_eq(times_of(COPIES "h2d,1,1,,\nh2d,2,1,,\nh2d,1,1,,\n", plain_device("")), "0-1 2-3 1-2");
}
END_TEST

START_TEST(copies_take_turns_in_slices_and_the_first_gets_three)
{
    const char *trace = COPIES "h2d,1,4,,\nh2d,2,2,,\n";
    ck_assert_str_eq(times_of(trace, plain_device("slice_us = 1000\nslice_switch_us = 0")), "0-5 3-6");
    assert_near(predicted_ms(trace, plain_device("slice_us = 1000\nslice_switch_us = 100")), 6.4, 2);
}
END_TEST

START_TEST(day_long_copies_are_sliced_in_few_steps)
{
    assert_near(predicted_ms("kind,duration_s\nh2d,100000\n", "--device gtx950 --streams 2"), 2e8 / (1 - 20.0 / 1053),
                0.1);
}
END_TEST

START_TEST(kernel_starts_later_while_an_upload_runs)
{
    const char *trace = WORKING "h2d,1,1,,\nkernel,1,1,1,1\n";
    ck_assert_str_eq(times_of(trace, text_of("%s --streams 2", plain_device("busy_link_us = 100"))),
                     "0-1 1.1-2.1 1-2 2-3");
}
END_TEST

START_TEST(kernel_that_waited_for_one_upload_still_meets_the_next)
{
    const char *trace = "kind,stream,duration_ms,id,after\nh2d,1,1,first,\nh2d,1,1,,\nkernel,2,1,,first\n";
    ck_assert_str_eq(times_of(trace, plain_device("busy_link_us = 100")), "0-1 1-2 1.1-2.1");
}
END_TEST

START_TEST(pageable_copies_block_the_host_unless_staged)
{
    const char *device = plain_device(""), *trace = COPIES "h2d,1,1,%d,pageable\nkernel,2,1,,\n";
    ck_assert_str_eq(times_of(text_of(trace, 65537), device), "0-1 1-2");
    ck_assert_str_eq(times_of(text_of(trace, 65536), device), "0-1 0-1");
    ck_assert_str_eq(times_of(text_of(trace, 65537), text_of("%s --pinned --set h2d_gbps=0.065537", device)),
                     "0-1 0-1");
}
END_TEST

START_TEST(each_kind_of_wait_holds_the_host_for_its_own_calls)
{
    const char *trace = "kind,stream,duration_ms,grid,block,id,after\n"
                        "kernel,1,1,1,1,first,\nkernel,1,1,1,1,,\nkernel,2,5,1,1,,\n%s\nkernel,3,1,1,1,,\n";
    const char *device = plain_device("");
    ck_assert_str_eq(times_of(text_of(trace, "event_sync,,,,,,first"), device), "0-1 1-2 0-5 1-2");
    ck_assert_str_eq(times_of(text_of(trace, "stream_sync,1"), device), "0-1 1-2 0-5 2-3");
    ck_assert_str_eq(times_of(text_of(trace, "device_sync"), device), "0-1 1-2 0-5 5-6");
    ck_assert_str_eq(times_of(text_of(trace, "device_sync"), text_of("%s --no-sync", device)), "0-1 1-2 0-5 0-1");
}
END_TEST

START_TEST(full_launch_queue_blocks_the_host)
{
    const char *trace = WORKING "kernel,1,1,1,1\nkernel,1,1,1,1\nkernel,2,1,1,1\n";
    ck_assert_str_eq(times_of(trace, plain_device("launch_queue = 2")), "0-1 1-2 1-2");
}
END_TEST

START_TEST(each_launch_costs_the_host_unless_in_a_graph)
{
    const char *options = text_of("%s --streams 3", plain_device("launch_us = 500")),
               *trace = WORKING "kernel,1,1,1,1\n";
    ck_assert_str_eq(times_of(trace, options), "0-1 0.5-1.5 1-2");
    ck_assert_str_eq(times_of(trace, text_of("%s --graph", options)), "0-1 0-1 0-1");
}
END_TEST

START_TEST(call_may_wait_for_one_listed_later)
{
    const char *trace = "kind,stream,duration_ms,id,after\nd2h,1,1,,up\nh2d,2,2,up,\n";
    ck_assert_str_eq(times_of(trace, plain_device("")), "0-2 2-3");
}
END_TEST

/* NVIDIA, "How to Overlap Data Transfers in CUDA C/C++": the measured time over that of one stream. */
START_TEST(issue_order_matters_as_published_for_old_teslas)
{
    static const struct {
        const char *device;
        double depth, breadth;
    } PUBLISHED[] = {{"c1060", 13.64 / 12.92, 8.85 / 12.92},
                     {"c2050", 5.74 / 9.98, 7.60 / 9.98},
                     {"k20c", 3.97 / 7.10, 3.97 / 7.10}};
    const char *trace = WORKING "h2d,1,3,,\nkernel,1,3,16384,256\nd2h,1,3,,\n";
    const char *options = text_of("--device %s --streams 4 --split", PUBLISHED[_i].device);
    assert_near(predicted_ms(trace, options) / 9, PUBLISHED[_i].depth, 8);
    assert_near(predicted_ms(trace, text_of("%s --order breadth", options)) / 9, PUBLISHED[_i].breadth, 8);
}
END_TEST

START_TEST(gtx950_vector_add_is_within_one_percent_of_its_measured_runs)
{
    const char *trace = file_content("traces/examples/vector_add.csv");
    assert_near(predicted_ms(trace, "--streams 2"), 37.863, 1);
    assert_near(predicted_ms(trace, "--streams 3"), 53.626, 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, small_kernels_run_side_by_side);
    tcase_add_test(tests, kernels_that_saturate_the_gpu_conserve_work);
    tcase_add_test(tests, small_kernel_cannot_overtake_a_blocked_one);
    tcase_add_test(tests, higher_priority_takes_the_next_free_slot_but_evicts_nothing);
    tcase_add_test(tests, block_takes_whole_warps);
    tcase_add_test(tests, registers_and_shared_memory_keep_kernels_apart);
    tcase_add_loop_test(tests, room_is_exact_to_the_byte_on_the_largest_sm, 0, 2);
    tcase_add_loop_test(tests, compute_and_memory_bound_kernels_interfere_less_than_two_of_a_kind, 0, 3);
    tcase_add_test(tests, kernels_that_live_in_the_l2_cache_share_its_bandwidth);
    tcase_add_test(tests, kernel_without_a_grid_takes_the_room_that_is_free);
    tcase_add_test(tests, kernel_without_a_grid_fills_the_gpu);
    tcase_add_test(tests, two_billion_blocks_keep_their_time);
    tcase_add_test(tests, queue_is_freed_when_its_kernel_is_dispatched);
    tcase_add_test(tests, only_so_many_kernels_are_resident);
    tcase_add_test(tests, default_stream_orders_blocking_streams_only);
    tcase_add_test(tests, directions_share_one_engine_or_slow_each_other);
    tcase_add_test(tests, engine_stays_with_a_stream_that_has_copies_ready);
    tcase_add_test(tests, copies_take_turns_in_slices_and_the_first_gets_three);
    tcase_add_test(tests, day_long_copies_are_sliced_in_few_steps);
    tcase_add_test(tests, kernel_starts_later_while_an_upload_runs);
    tcase_add_test(tests, kernel_that_waited_for_one_upload_still_meets_the_next);
    tcase_add_test(tests, pageable_copies_block_the_host_unless_staged);
    tcase_add_test(tests, each_kind_of_wait_holds_the_host_for_its_own_calls);
    tcase_add_test(tests, full_launch_queue_blocks_the_host);
    tcase_add_test(tests, each_launch_costs_the_host_unless_in_a_graph);
    tcase_add_test(tests, call_may_wait_for_one_listed_later);
    tcase_add_loop_test(tests, issue_order_matters_as_published_for_old_teslas, 0, 3);
    tcase_add_test(tests, gtx950_vector_add_is_within_one_percent_of_its_measured_runs);
}
