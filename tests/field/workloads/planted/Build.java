import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/** Compiles each file by itself, through javac's API. */
public class Build {
    public static void main(String[] arguments) throws Exception {
        var compiler = ToolProvider.getSystemJavaCompiler();
        for (String file : Files.readAllLines(Path.of("sources")).subList(0, 3)) {
            String[] options = {"-nowarn", "-d", "out", file};
            System.out.println(compiler.run(null, null, null, options)); // the slow line
        }
    }
}
