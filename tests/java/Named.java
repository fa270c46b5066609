import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Threads whose names are the same in their first 15 bytes. It prints the kernel's names. */
public class Named {
    static final String PREFIX = "order-processing-";

    /** It waits for the kernel's thread, which outlives a join. */
    static void run(String name, Runnable work) throws Exception {
        FutureTask<Path> task = new FutureTask<>(() -> {
            work.run();
            return Path.of("/proc/thread-self").toRealPath();
        });
        new Thread(task, PREFIX + name).start();
        while (Files.exists(task.get())) {
            Thread.sleep(1);
        }
    }

    static void printKernelName() {
        try {
            System.out.print(Files.readString(Path.of("/proc/thread-self/comm")));
        } catch (java.io.IOException problem) {
            throw new IllegalStateException(problem);
        }
    }

    public static void main(String[] arguments) throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        Thread idle = new Thread(() -> {
            started.countDown();
            while (true) {
                LockSupport.park();
            }
        }, PREFIX + "idle");
        idle.setDaemon(true);
        idle.start();
        started.await();
        run("brief", Named::printKernelName);
        run("at-first", () -> {
            for (int request = 0; request <= 100_000; request++) {
                Thread.currentThread().setName(PREFIX + "request-" + request);
            }
        });
        printKernelName();
        System.out.flush();
    }
}
