import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Prints, as JSON, the bytes that each of its functions allocates by the VM's own count. */
public class Allocations {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final List<byte[]> KEPT = new ArrayList<>();
    static volatile Object last;

    static void small() {
        for (int i = 0; i < 400_000; i++) {
            last = new long[2];
        }
    }

    static void large() {
        for (int i = 0; i < 100; i++) {
            last = new byte[100_000];
        }
    }

    static void leak() {
        for (int i = 0; i < 4000; i++) {
            KEPT.add(new byte[1000]); // the leak
        }
    }

    static long bytesOf(Runnable work) {
        long thread = Thread.currentThread().getId();
        long before = THREADS.getThreadAllocatedBytes(thread);
        work.run();
        return THREADS.getThreadAllocatedBytes(thread) - before;
    }

    public static void main(String[] arguments) throws InterruptedException {
        long small = 0, large = 0, leak = 0;
        for (int turn = 0; turn < Integer.parseInt(arguments[0]); turn++) {
            small += bytesOf(Allocations::small);
            large += bytesOf(Allocations::large);
            leak += turn < 40 ? bytesOf(Allocations::leak) : 0;
        }
        System.gc();
        System.out.printf("{\"small\": %d, \"large\": %d, \"leak\": %d}%n", small, large, leak);
    }
}
