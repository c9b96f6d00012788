<!-- Without this, the simulation's HTTP libraries log every handshake. -->
<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%level %logger %message%n</pattern>
    </encoder>
  </appender>
  <!-- The in-memory daemon warns of every fault that a test puts in. -->
  <logger name="dev.probesync.daemon" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
