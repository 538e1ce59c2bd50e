package labcade;

import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** A WebSocket for JSON messages. Every failure is an {@code IOException}. */
final class Socket implements WebSocket.Listener {
    private static final HttpClient CLIENT = HttpClient.newHttpClient();
    private static final int TIMEOUT_SECONDS = 15;

    private final Deque<Message> inbox = new ArrayDeque<>();
    private final StringBuilder parts = new StringBuilder();
    private WebSocket socket;
    private boolean isClosed;
    /** How long we have waited in vain. Time spent at a breakpoint does not count. */
    private long quietMillis;

    private Socket() {}

    static Socket connect(Link link) throws IOException {
        Socket listener = new Socket();
        WebSocket.Builder builder = CLIENT.newWebSocketBuilder().subprotocols("labcade.v1.json");
        builder.connectTimeout(Duration.ofSeconds(TIMEOUT_SECONDS));
        listener.socket = await(builder.buildAsync(link.socket(), listener));
        return listener;
    }

    void send(List<Message> messages) throws IOException {
        // A shutdown hook may send too, and a WebSocket takes one message at a time.
        synchronized (socket) {
            for (Message message : messages) {
                CompletableFuture<WebSocket> sent = socket.sendText(Json.write(message), true);
                await(sent.orTimeout(4 * TIMEOUT_SECONDS, TimeUnit.SECONDS));
            }
        }
    }

    /** Returns the next message, or null if nothing arrives for this long. */
    synchronized Message receive(long millis) throws IOException {
        if (inbox.isEmpty() && !isClosed && millis > 0) {
            quietMillis += millis;
            try {
                wait(millis);
            } catch (InterruptedException interrupted) {
                throw new Mistake("The program was interrupted.");
            }
        }
        if (inbox.isEmpty() && isClosed) {
            throw new IOException("the connection was lost");
        }
        return inbox.poll();
    }

    synchronized long quietMillis() {
        return quietMillis;
    }

    /** Waits a moment for the server to read what was sent, since an abort may lose that. */
    void closeGently() {
        socket.sendClose(WebSocket.NORMAL_CLOSURE, "");
        try {
            while (receive(200) != null) {
                continue;
            }
        } catch (IOException closed) {
            // The server has answered.
        }
        abort();
    }

    void abort() {
        socket.abort();
    }

    @Override
    public synchronized CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
        quietMillis = 0;
        parts.append(text);
        if (last) {
            Message message = Json.parse(parts.toString());
            parts.setLength(0);
            // A bot at a breakpoint needs only the newest scene, and not ten minutes of them.
            if (message.is("scene") && !inbox.isEmpty() && inbox.peekLast().is("scene")) {
                inbox.removeLast();
            }
            inbox.add(message);
            notifyAll();
        }
        from.request(1);
        return null;
    }

    @Override
    public synchronized CompletionStage<?> onPing(WebSocket from, ByteBuffer data) {
        quietMillis = 0;
        from.request(1);
        return null;
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
        onError(from, null);
        return null;
    }

    @Override
    public synchronized void onError(WebSocket from, Throwable error) {
        isClosed = true;
        notifyAll();
    }

    private static WebSocket await(CompletableFuture<WebSocket> future) throws IOException {
        try {
            return future.join();
        } catch (CompletionException failure) {
            Throwable cause = failure.getCause();
            if (cause instanceof WebSocketHandshakeException) {
                int status = ((WebSocketHandshakeException) cause).getResponse().statusCode();
                throw new IOException("it answered " + status);
            }
            boolean isPlain = cause instanceof ConnectException || cause.getMessage() == null;
            throw new IOException(isPlain ? "it does not answer" : cause.getMessage());
        }
    }
}
