export type LogLevel = "info" | "warn" | "error";

/** Records one event. Never pass it a key. */
export type Log = (level: LogLevel, message: string, fields?: Record<string, unknown>) => void;
