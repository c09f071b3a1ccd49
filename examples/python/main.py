from cdktf import App, TerraformStack, TerraformVariable
from cdktf_cdktf_provider_helm.provider import HelmProvider
from cdktf_safe_helm import ChartSource, HelmValue, KubernetesObjects, SafeHelmRelease

app = App()
stack = TerraformStack(app, "python")
HelmProvider(stack, "helm")  # reads KUBE_CONFIG_PATH
workers = TerraformVariable(stack, "workers", type="number", default=3)

api = SafeHelmRelease(
    stack,
    "api",
    name="api",
    chart=ChartSource.from_directory("charts/api"),
    values={
        "settings": {
            "workers": workers.number_value,
            "debug": False,
            "greeting": "Hello, ${USER}",
            # Removes the chart's default. None would never reach the library.
            "proxy": HelmValue.UNSET,
        },
    },
)

KubernetesObjects(
    stack,
    "flags",
    name="flags",
    objects=[{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "flags"}, "data": {"beta": "true"}}],
    depends_on=[api],
)

app.synth()
