import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;

/** Virtual threads that park under several callers. Five sixths of that work is checkout's. */
public class Parking {
    static volatile long sum;

    static void work() {
        long value = sum;
        for (int i = 0; i < 200_000; i++) value = value * 31 + i;
        sum = value;
    }

    static void query() throws InterruptedException {
        Thread.sleep(1);
        work();
    }

    static void descend(int depth) throws InterruptedException {
        if (depth > 0) descend(depth - 1);
        else query();
    }

    static void checkout() throws InterruptedException {
        for (int i = 0; i < 5; i++) descend(40); // the long call
    }

    static void search() throws InterruptedException {
        descend(0);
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

    public static void main(String[] arguments) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            threads.add(start("checkout", () -> serve(true)));
            threads.add(start("s\u00f8k \u2192 \ud835\udc65", () -> serve(false)));
        }
        threads.add(start("", () -> { for (int i = 0; i < 200; i++) work(); }));
        for (Thread thread : threads) thread.join();
    }
}
