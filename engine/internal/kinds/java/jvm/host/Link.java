package stormtui.host;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One connection to stormtui. A frame is its length, its type and its content; wire.go lists them.
 * One thread reads. Any thread may write a frame, while it holds the link's lock.
 */
final class Link implements Closeable {
    static final byte REPLY = 1;
    static final byte FAILED = 2;
    static final byte BEAT = 3;
    static final byte LOG = 4;
    static final byte RELEASE = 5;
    static final byte STOP = 6;
    static final byte TUPLE = 7;
    static final byte EMIT = 8;
    static final byte ACK = 9;
    static final byte FAIL = 10;
    static final byte DONE = 11;
    static final byte ERROR = 12;
    static final byte CREDIT = 13;
    static final byte ACTIVE = 14;
    static final byte LAYOUT = 15;

    private static final int BATCH_BYTES = 32 << 10;

    /** Thrown at the end of a connection, through the user's code if need be. */
    static final class Closed extends RuntimeException {
        private static final long serialVersionUID = 1;

        Closed(IOException cause) {
            super("stormtui has stopped this task", cause);
        }
    }

    /** The content of the frame that {@link #next} returned. */
    ByteBuffer in = ByteBuffer.allocate(BATCH_BYTES);

    private final Socket socket;
    private final InputStream input;
    private final OutputStream output;
    /** The bytes of {@code in} from {@code unread} to {@code filled} are the frames to come. */
    private int unread;
    private int filled;
    private ByteBuffer out = ByteBuffer.allocate(BATCH_BYTES / 8);
    /** Whole frames end here. */
    private int whole;

    Link(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        input = socket.getInputStream();
        output = socket.getOutputStream();
    }

    byte[] readRaw(int length) throws IOException {
        byte[] bytes = new byte[length];
        new DataInputStream(input).readFully(bytes);
        return bytes;
    }

    /** Reports whether {@link #next} has a frame in hand. */
    boolean buffered() {
        return filled - unread >= 4 && filled - unread - 4 >= in.getInt(unread);
    }

    /** Takes in what has arrived, without waiting. */
    void poll() {
        try {
            if (!buffered() && input.available() > 0) {
                fill();
            }
        } catch (IOException e) {
            throw new Closed(e);
        }
    }

    /** Waits for a frame, and returns its type. */
    byte next() {
        try {
            while (!buffered()) {
                fill();
            }
        } catch (IOException e) {
            throw new Closed(e);
        }
        in.position(unread);
        unread += 4 + in.getInt();
        return in.get();
    }

    private void fill() throws IOException {
        System.arraycopy(in.array(), unread, in.array(), 0, filled - unread);
        filled -= unread;
        unread = 0;
        if (filled == in.capacity()) {
            in = ByteBuffer.wrap(Arrays.copyOf(in.array(), 2 * filled));
        }
        int count = input.read(in.array(), filled, in.capacity() - filled);
        if (count < 0) {
            throw new Closed(null);
        }
        filled += count;
    }

    /** Starts a frame, with room for that many bytes. */
    ByteBuffer begin(byte type, int bytes) {
        out.position(whole);
        return room(5 + bytes).putInt(0).put(type);
    }

    /** Returns the frame being written, with room for that many more bytes. */
    ByteBuffer room(int bytes) {
        if (out.remaining() < bytes) {
            int written = out.position();
            out = ByteBuffer.wrap(Arrays.copyOf(out.array(), Math.max(2 * out.capacity(), written + bytes)));
            out.position(written);
        }
        return out;
    }

    void end() {
        out.putInt(whole, out.position() - whole - 4);
        whole = out.position();
        if (whole >= BATCH_BYTES) {
            flush();
        }
    }

    /** Sends a frame of one value at once. */
    synchronized void send(byte type, Object value) {
        begin(type, 0);
        Codec.write(this, value);
        end();
        flush();
    }

    /** Once stormtui has gone, frames are dropped: it is the reader that ends a task. */
    synchronized void flush() {
        try {
            if (whole > 0) {
                output.write(out.array(), 0, whole);
            }
        } catch (IOException e) {
            stopReading();
        }
        whole = 0;
    }

    /** Makes the reader see the end of the connection. */
    void stopReading() {
        try {
            socket.shutdownInput();
        } catch (IOException e) {
            // It has ended already.
        }
    }

    @Override
    public void close() throws IOException {
        flush();
        socket.close();
    }
}
