package dev.probesync.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.base.Json;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The way from a URL to its backend. */
class ExplainUrlTest {
    private static final String SERVICES = Stream.of("a", "b", "c", "d", "e")
            .map("---\n{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {ports: [{port: 80}]}}\n"::formatted)
            .collect(Collectors.joining());

    private static final String INGRESS = """
            apiVersion: networking.k8s.io/v1
            kind: Ingress
            metadata: {name: edge}
            spec:
              rules:
                - host: shop.example
                  http:
                    paths:
                      - {path: /cart, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}
                      - {path: /cart/pay, pathType: Exact, backend: {service: {name: b, port: {number: 80}}}}
                      - {path: /api/*, pathType: ImplementationSpecific, backend: {service: {name: c, port: {number: 80}}}}
                      - {path: /plain, pathType: ImplementationSpecific, backend: {service: {name: c, port: {number: 80}}}}
                - host: "*.example"
                  http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: d, port: {number: 80}}}}]}
                - http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: e, port: {number: 80}}}}]}
            """ + SERVICES;

    private static final String GATEWAY = """
            apiVersion: gateway.networking.k8s.io/v1
            kind: Gateway
            metadata: {name: edge}
            spec:
              gatewayClassName: gke-l7-global-external-managed
              listeners: [{name: http, protocol: HTTP, port: 80}, {name: https, protocol: HTTPS, port: 443}]
            ---
            apiVersion: gateway.networking.k8s.io/v1
            kind: HTTPRoute
            metadata: {name: shop}
            spec:
              parentRefs: [{name: edge, sectionName: https}]
              hostnames: [shop.example]
              rules:
                - backendRefs: [{name: a, port: 80}]
                - {matches: [{path: {value: /cart}}], backendRefs: [{name: b, port: 80}, {name: c, port: 80}]}
                - {matches: [{path: {value: /cart}, queryParams: [{name: v, value: "2"}]}], backendRefs: [{name: d, port: 80}]}
                - {matches: [{path: {value: /cart/x}, headers: [{name: canary, value: "1"}]}], backendRefs: [{name: e, port: 80}]}
            ---
            apiVersion: gateway.networking.k8s.io/v1
            kind: HTTPRoute
            metadata: {name: rest}
            spec:
              parentRefs: [{name: edge, sectionName: https}]
              rules: [{matches: [{path: {value: /cart/long}}], backendRefs: [{name: e, port: 80}]}]
            ---
            apiVersion: gateway.networking.k8s.io/v1
            kind: HTTPRoute
            metadata: {name: redirect}
            spec:
              parentRefs: [{name: edge, sectionName: http}]
              rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]}]
            """ + SERVICES;

    private static Jar.Result explain(String manifests, String what) {
        return new Cli().stdin(manifests).run("explain", what, "-f", "-", "-o", "json");
    }

    private static String services(Jar.Result result) {
        return result.json()
                .path("backends")
                .valueStream()
                .map(backend -> Json.text(backend, "service"))
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource({
        "https://shop.example/cart,a",
        "https://SHOP.example./cart/7?x=1#top,a",
        "http://shop.example/cart/pay,b",
        "http://shop.example/cart/pay/,a",
        "https://shop.example/api/v1,c",
        "https://shop.example/plain,c",
        "https://a.b.example,d",
        "https://other.test/x,e",
        "ingress/edge,a b c d e"
    })
    void throughAnIngress(String what, String services) {
        assertThat(services(explain(INGRESS, what))).isEqualTo(services);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/cartoon", "/api", "/plain/below"})
    void aPathThatItsHostLacksEndsAtTheDefaultBackend(String path) {
        Jar.Result result = explain(INGRESS, "https://shop.example" + path);

        assertThat(services(result)).isEmpty();
        assertThat(result.stdout()).contains("answers 404");
        assertThat(result.exitCode()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "https://shop.example/,a",
        "https://shop.example/cart/x,b c",
        "https://shop.example/cart?v=2,d",
        "https://shop.example/cart/long,b c",
        "https://other.example/cart/long,e",
        "httproute/rest,e",
        "https://other.example/,''"
    })
    void throughAGateway(String what, String services) {
        assertThat(services(explain(GATEWAY, what))).isEqualTo(services);
    }

    @Test
    void aRedirectIsToldAsOne() {
        assertThat(explain(GATEWAY, "http://shop.example/cart").stdout())
                .contains("HTTPRoute default/redirect", "a redirect");
    }

    @Test
    void aNamespaceCalledIngressKeepsItsServices() {
        assertThat(services(explain(INGRESS.replace("metadata: {", "metadata: {namespace: ingress, "), "ingress/a")))
                .isEqualTo("a");
    }
}
