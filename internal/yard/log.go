package yard

import (
	"io"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"gopkg.in/natefinch/lumberjack.v2"

	"railyard/internal/sys/safetext"
)

// Logger logs to a rotating file, which lumberjack makes 0600, and to a terminal.
func (y *Yard) Logger(name string, terminal io.Writer) *zap.SugaredLogger {
	encoder := func(layout string) zapcore.Encoder {
		return zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
			TimeKey: "time", MessageKey: "message", ConsoleSeparator: " ", EncodeTime: zapcore.TimeEncoderOfLayout(layout),
		})
	}
	file := &lumberjack.Logger{Filename: y.State.LogFile(name), MaxSize: 5, MaxBackups: 2}
	sink := func(w io.Writer) zapcore.WriteSyncer { return zapcore.Lock(zapcore.AddSync(inert{w, y})) }
	return zap.New(zapcore.NewTee(
		zapcore.NewCore(encoder(time.RFC3339Nano), sink(file), zap.InfoLevel),
		zapcore.NewCore(encoder(time.TimeOnly), sink(terminal), zap.InfoLevel),
	), zap.ErrorOutput(zapcore.AddSync(io.Discard))).Sugar()
}

// inert keeps escapes and secrets in agents' text out of a log.
type inert struct {
	to   io.Writer
	yard *Yard
}

func (w inert) Write(line []byte) (int, error) {
	_, err := io.WriteString(w.to, safetext.Text(w.yard.Secrets.Mask(string(line))))
	return len(line), err
}
