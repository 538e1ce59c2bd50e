package labcade;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.List;

/** The line protocol on standard input and output, for a program that Labcade starts. */
final class Pipe {
    private static Pipe claimed;

    private final BufferedReader reader =
            new BufferedReader(new InputStreamReader(System.in, UTF_8));
    private final OutputStream writer = new FileOutputStream(FileDescriptor.out);

    private Pipe() {}

    /**
     * Keeps the streams for the protocol, and sends what the author prints to the log. Returns null
     * if a person started this program.
     */
    static synchronized Pipe claim() {
        if (claimed == null && "stdio".equals(System.getenv("LABCADE_PROGRAM"))) {
            claimed = new Pipe();
            System.out.flush();
            System.setOut(System.err);
            System.setIn(InputStream.nullInputStream());
        }
        return claimed;
    }

    /** Returns null once Labcade has finished with the program. */
    Message receive() {
        try {
            String line = reader.readLine();
            while (line != null && line.isBlank()) {
                line = reader.readLine();
            }
            return line == null ? null : Json.parse(line);
        } catch (IOException closed) {
            return null;
        }
    }

    void send(List<Message> messages) {
        StringBuilder lines = new StringBuilder();
        messages.forEach(message -> lines.append(Json.write(message)).append('\n'));
        try {
            writer.write(lines.toString().getBytes(UTF_8));
        } catch (IOException closed) {
            System.exit(0);
        }
    }
}
