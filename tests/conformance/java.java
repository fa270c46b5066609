// name: HotSpot
// command: java
// version: {command} -fullversion
// releases: 11|17|2[1-7]
// prepare: {command}c -J-XX:TieredStopAtLevel=1 -d {build} {file}
// run: {command} -XX:+UseG1GC -XX:-UseDynamicNumberOfCompilerThreads -XX:-UseDynamicNumberOfGCThreads -Djdk.virtualThreadScheduler.parallelism=1 -cp {build} Workload
// layers: script jit
// callback under: JVM_CallStackWalk
// coroutines since: 21

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.function.LongSupplier;

final class Workload {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final long WORK = Long.parseLong(System.getenv("WORK"));
    static final RuntimeException FAILURE = new RuntimeException();
    static int x = 1;

    static long clock() {
        return THREADS.getCurrentThreadCpuTime() / 1_000_000;
    }

    static void light(long stop) {
        while (clock() < stop) {
            for (int i = 0; i < 100_000; i++) x = (x * 31 + i) % 1009;
        }
    }

    static void heavy(long stop) {
        while (clock() < stop) {
            for (int i = 0; i < 100_000; i++) x = (x * 31 + i) % 1009; // the hot line
        }
    }

    static void outer() {
        long start = clock();
        light(start + WORK); // the light call
        long middle = clock();
        heavy(middle + 2 * WORK); // the heavy call
        long end = clock();
        System.out.printf("took light %d%ntook heavy %d%n", middle - start, end - middle);
    }

    static void churn() {
        for (int i = 0; i < 25_000; i++) x = (x * 31 + i) % 1009;
    }

    static void descend(int levels) {
        if (levels > 1) descend(levels - 1);
        else churn();
    }

    static void recursing() {
        descend(12);
    }

    static void fail() {
        churn();
        throw FAILURE;
    }

    static void attempt() {
        fail();
    }

    static void recover() {
        churn();
    }

    static void raising() {
        try {
            attempt();
        } catch (RuntimeException expected) {
            recover();
        }
    }

    // Several churns, because the walk that calls this can take nearly as long as one.
    static int visit(Object frames) {
        for (int i = 0; i < 4; i++) churn();
        return x;
    }

    // The VM's C++ calls a StackWalker's function.
    static void visiting() {
        StackWalker.getInstance().walk(Workload::visit);
    }

    static void produce() {
        churn();
        Thread.yield();
    }

    static void consume() {
        churn();
    }

    static void resuming() {
        produce();
        consume();
    }

    static void measure(String name, Runnable phase, LongSupplier clock) {
        long start = clock.getAsLong();
        while (clock.getAsLong() < start + WORK) {
            for (int i = 0; i < 20; i++) phase.run();
        }
        System.out.printf("took %s %d%n", name, clock.getAsLong() - start);
    }

    // A virtual thread has no CPU clock, but its carrier has, and the other threads are waiting.
    static long clockOfAllThreads() {
        long nanoseconds = 0;
        for (long id : THREADS.getAllThreadIds()) nanoseconds += THREADS.getThreadCpuTime(id);
        return nanoseconds / 1_000_000;
    }

    // By reflection, so that older JDKs compile this file.
    static void runInVirtualThread(Runnable task) throws Exception {
        var start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        ((Thread) start.invoke(null, task)).join();
    }

    static int hear(Object frames) {
        try {
            return System.in.read(); // the blocked line
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static void idle() {
        System.out.println("listening");
        StackWalker.getInstance().walk(Workload::hear);
    }

    public static void main(String[] arguments) throws Exception {
        StackWalker.getInstance().walk(frames -> 0); // loads its classes before any phase is timed
        System.out.println("ready");
        System.in.read();
        outer();
        measure("recursing", Workload::recursing, Workload::clock);
        measure("raising", Workload::raising, Workload::clock);
        measure("visiting", Workload::visiting, Workload::clock);
        if (Runtime.version().feature() >= 21) {
            runInVirtualThread(() -> {
                // The clock and the scheduler are slow at first, and are no part of the phase.
                for (int i = 0; i < 1000; i++) {
                    Thread.yield();
                    if (i % 10 == 0) clockOfAllThreads();
                }
                measure("resuming", Workload::resuming, Workload::clockOfAllThreads);
            });
        }
        idle();
        System.exit(3);
    }
}
