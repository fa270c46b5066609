import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;

/** A server on the JDK's own HTTP library. A request for /quit stops it. */
public class Invoices {
    static void answer(HttpExchange exchange, String text) throws IOException {
        byte[] body = text.getBytes();
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    static void invoice(HttpExchange exchange) throws IOException {
        int number = Integer.parseInt(exchange.getRequestURI().getPath().substring("/invoice/".length()));
        int total = 0;
        for (int item = 0; item < 4000; item++) {
            total += String.format("part-%05d", item * number).replaceAll("0+", "-").length(); // the slow line
        }
        answer(exchange, "total " + total);
    }

    public static void main(String[] arguments) throws IOException {
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0]));
        HttpServer server = HttpServer.create(address, 0);
        server.createContext("/invoice/", Invoices::invoice);
        server.createContext("/quit", exchange -> {
            answer(exchange, "bye");
            System.exit(0);
        });
        server.setExecutor(Executors.newFixedThreadPool(2));
        server.start();
    }
}
