import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Virtual threads that park under several callers. It prints the CPU time of each caller's work,
 * which counts of calls do not give: the first calls are interpreted. Its first argument is the
 * number of threads. With "wait" it waits for the end of its input first, and with "collect" the
 * heap is collected all the while.
 */
public class Parking {
    static final ThreadMXBean CLOCKS = ManagementFactory.getThreadMXBean();
    static final Map<String, Long> CARRIERS = new ConcurrentHashMap<>();
    static final AtomicLong CHECKOUT = new AtomicLong();
    static final AtomicLong SEARCH = new AtomicLong();
    static volatile long sum;
    static volatile byte[] garbage;

    // A virtual thread has no CPU clock, but its description ends in its carrier's name.
    static long carrier() {
        String description = Thread.currentThread().toString();
        String name = description.substring(description.lastIndexOf('@') + 1);
        if (!CARRIERS.containsKey(name)) {
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                CARRIERS.put(thread.getName(), thread.getId());
            }
        }
        return CARRIERS.get(name);
    }

    static void work() {
        long value = sum;
        for (int i = 0; i < 4_000_000; i++) value = value * 31 + i;
        sum = value;
    }

    static void query(AtomicLong total) throws InterruptedException {
        Thread.sleep(1);
        garbage = new byte[200_000];
        long carrier = carrier();
        long start = CLOCKS.getThreadCpuTime(carrier);
        work();
        total.addAndGet(CLOCKS.getThreadCpuTime(carrier) - start);
    }

    static void descend(int depth, AtomicLong total) throws InterruptedException {
        if (depth > 0) descend(depth - 1, total);
        else query(total);
    }

    static void checkout() throws InterruptedException {
        for (int i = 0; i < 5; i++) descend(40, CHECKOUT); // the long call
    }

    static void search() throws InterruptedException {
        for (int i = 0; i < 5; i++) descend(0, SEARCH);
    }

    static void serve(boolean isCheckout) {
        try {
            if (isCheckout) checkout();
            else search();
        } catch (InterruptedException error) {
            throw new IllegalStateException(error);
        }
    }

    // By reflection, so that older JDKs compile this file.
    static Thread start(String name, Runnable task) throws Exception {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        var factory = Class.forName("java.lang.Thread$Builder").getMethod("factory");
        Thread thread = ((ThreadFactory) factory.invoke(builder)).newThread(task);
        thread.setName(name);
        thread.start();
        return thread;
    }

    static void warmUp() {
        for (int i = 0; i < 20; i++) {
            Thread.yield();
            work();
        }
    }

    public static void main(String[] arguments) throws Exception {
        if (List.of(arguments).contains("wait")) {
            System.out.println("ready");
            System.in.read();
        }
        start("", Parking::warmUp).join();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < Integer.parseInt(arguments[0]); i++) {
            threads.add(i % 6 > 0 ? start("checkout", () -> serve(true))
                                  : start("s\u00f8k \u2192 \ud835\udc65", () -> serve(false)));
        }
        for (Thread thread : threads) {
            while (List.of(arguments).contains("collect") && thread.isAlive()) {
                System.gc();
                thread.join(50);
            }
            thread.join();
        }
        System.out.printf("{\"checkout\": %d, \"search\": %d}%n", CHECKOUT.get(), SEARCH.get());
    }
}
