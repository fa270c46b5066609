import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Spends time under classes that the JDK generates. With "some", it has others made first. */
public class Generated {
    interface Task {
        void perform();
    }

    /** Its number is its author's. */
    static class Proxy2 implements Runnable {
        public void run() {
            spin(true);
        }
    }

    static volatile long sink;

    public static void spin(boolean isWanted) {
        for (long i = 1; isWanted && i < 5_000_000; i++) {
            sink += sink / i;
        }
    }

    static <T> T proxy(Class<T> type, ClassLoader loader) {
        return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, (self, method, arguments) -> {
            spin(true);
            return null;
        }));
    }

    /** Reflection generates an accessor for a method once that has been called 15 times. */
    static Method warmed(Method method, Object... arguments) throws Exception {
        for (int i = 0; i < 20; i++) {
            method.invoke(null, arguments);
        }
        return method;
    }

    public static void main(String[] arguments) throws Exception {
        ClassLoader loader = Generated.class.getClassLoader();
        if (arguments[0].equals("some")) {
            Runnable earlier = () -> sink++;
            earlier.run();
            proxy(Comparable.class, null);
            warmed(System.class.getMethod("nanoTime"));
        }
        Runnable lambda = () -> spin(true);
        lambda.run();
        proxy(Runnable.class, loader).run();
        proxy(Task.class, loader).perform();
        new Proxy2().run();
        warmed(Generated.class.getMethod("spin", boolean.class), false).invoke(null, true);
    }
}
